import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    Put one of these in your shell's start-up file:
      eval "$(whosees completion bash)"
      eval "$(whosees completion zsh)"
      whosees completion fish | source
    """
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "whosees", "_WHOSEES_COMPLETE", f"{shell}_source")
