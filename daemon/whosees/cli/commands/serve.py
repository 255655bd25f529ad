import click


@click.command("serve")
def command() -> None:
    """Run the daemon in the foreground.

    \b
    The extension starts it when needed, so you seldom have to. To try things on a store of their own:
      WHOSEES_HOME=/tmp/trial whosees serve
    """
    from whosees.http.server import serve
    from whosees.system.home import Home
    from whosees.system.logs import configure_logging

    configure_logging()
    serve(Home.from_environment())
