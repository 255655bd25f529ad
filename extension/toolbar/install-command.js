// The commands that install whosees, for a browser that finds no native host.

import { createElement, getMessage } from "../shared/dom.js";

// Each list installs uv, then whosees, and runs its setup. The paths are full, since the PATH may lack them.
const INSTALL_ARGUMENTS = "tool install --python 3.14 .";
/** @type {Record<string, {messageKey: string, commands: string[]}>} By `PlatformInfo.os`. */
const INSTRUCTIONS = {
  linux: {
    messageKey: "installInTerminal",
    commands: [
      "curl -LsSf https://astral.sh/uv/install.sh | sh",
      `~/.local/bin/uv ${INSTALL_ARGUMENTS}`,
      "~/.local/bin/whosees setup",
    ],
  },
  mac: {
    messageKey: "installInTerminal",
    commands: ["brew install uv", `uv ${INSTALL_ARGUMENTS}`, "~/.local/bin/whosees setup"],
  },
  win: {
    messageKey: "installInPowerShell",
    commands: [
      'powershell -ExecutionPolicy ByPass -c "irm https://astral.sh/uv/install.ps1 | iex"',
      `~\\.local\\bin\\uv ${INSTALL_ARGUMENTS}`,
      "~\\.local\\bin\\whosees setup",
    ],
  },
};

/** @returns {Promise<HTMLElement>} The commands for this operating system, with a button that copies them. */
export async function createInstallInstructions() {
  const { os } = await chrome.runtime.getPlatformInfo();
  const { messageKey, commands } = INSTRUCTIONS[os] ?? INSTRUCTIONS.linux;
  const script = commands.join("\n");
  const listing = createElement("pre", { id: "install-command", dir: "ltr" }, script);
  // This is on pages with different style sheets.
  listing.style.cssText =
    "margin: 8px 0; padding: 8px; border-radius: 6px; background: #8882; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere";
  const copyScript = async () => {
    await navigator.clipboard.writeText(script);
    button.textContent = getMessage("installCopied");
  };
  const button = createElement("button", { onclick: copyScript }, getMessage("installCopy"));
  return createElement(
    "div",
    {},
    createElement("p", { className: "quiet" }, getMessage(messageKey)),
    listing,
    button,
  );
}
