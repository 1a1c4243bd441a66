"""VS Code's agent mode, as code-server in a headless browser, with a custom endpoint and no sign-in."""

import json
import subprocess
import sys
import time

import packages

AGENT = "vscode"
VERSION = "4.139.1"  # of code-server, which holds VS Code 1.139.1
SCENARIOS = ("basic", "asking", "edits")
BUILD = """apt-get install -y --no-install-recommends chromium g++ make libkrb5-dev &&
CXXFLAGS="-I$RUNTIME/include" CFLAGS="-I$RUNTIME/include" npm_config_nodedir="$RUNTIME" \\
npm install --prefix "$PREFIX" "code-server@$VERSION" playwright-core"""
PACKAGE = packages.npm("code-server", command=BUILD)
NOT_STORED = ["reads"]  # each names a range of lines, so none is known to be a whole file
BULK = [".cache", "CachedProfilesData", "CachedExtensionVSIXs"]
answer = ["Allow"]
USER = ".local/share/code-server/User"

# Plays the person: takes one line of script at a time, and answers with one line.
PERSON = r"""
const {chromium} = require(process.argv[1] + "/node_modules/playwright-core");
(async () => {
  const browser = await chromium.launchPersistentContext("/run/browser/profile",
    {executablePath: "/usr/bin/chromium", viewport: {width: 1200, height: 850}});
  const page = browser.pages()[0];
  page.setDefaultTimeout(90000);
  for await (const line of require("readline").createInterface({input: process.stdin}))
    console.log(JSON.stringify(await eval(`(async () => {${JSON.parse(line)}})()`).catch(String) ?? null));
  await browser.close();
})();
"""
CHOOSE_MODEL = """const chat = page.locator(".interactive-session");  // opening the list starts the extension
await chat.getByText("Auto", {exact: true}).first().click();
await page.getByText("Manage Models...").click();
await chat.getByText("lab-model").first().waitFor();
await page.waitForTimeout(4000); await page.mouse.click(1060, 116); await page.waitForTimeout(2000)"""


def do(lab, script):
    print(json.dumps(script), file=lab.person.stdin, flush=True)
    return json.loads(lab.person.stdout.readline())


def setup(lab):
    lab.write(
        f"{USER}/settings.json",
        {
            "workbench.startupEditor": "none",
            "telemetry.telemetryLevel": "off",
            "chat.disableAIFeatures": False,
            "security.workspace.trust.enabled": False,
            "workbench.reduceMotion": "on",
        },
    )
    lab.write(
        f"{USER}/chatLanguageModels.json",
        [
            {
                "name": "Lab",
                "vendor": "customendpoint",
                "apiType": "chat-completions",
                "models": [
                    {
                        "id": "lab-model",
                        "name": "lab-model",
                        "url": lab.url + "/v1/chat/completions",
                        "toolCalling": True,
                        "vision": False,
                        "thinking": True,
                        "maxInputTokens": 200000,
                        "maxOutputTokens": 8000,
                    }
                ],
            }
        ],
    )
    lab.server = lab.start(
        [
            "code-server",
            "--auth",
            "none",
            "--bind-addr",
            "127.0.0.1:8080",
            "--disable-telemetry",
            "--disable-update-check",
            lab.project,
        ]
    )
    folder = lab.scratch("browser")
    lab.person = lab.start(
        ["node", "-e", PERSON, lab.prefix],
        {"HOME": folder, "TMPDIR": folder},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    while do(lab, 'await page.goto("http://127.0.0.1:8080"); await page.waitForSelector(".monaco-workbench")'):
        time.sleep(2)
    time.sleep(15)
    wrong = do(lab, CHOOSE_MODEL)
    if wrong:
        sys.exit(wrong)


def is_main(request):
    if request["messages"][-1]["role"] == "tool":
        time.sleep(2)  # it reports an edit before it has saved it, and the lab looks at the disk next
    return bool(request.get("tools"))


def tool(call, lab):
    answer[0] = "Skip" if call.get("refused") else "Allow"
    if call["action"] == "shell":
        return "run_in_terminal", {
            "command": call["command"],
            "explanation": "Run a check",
            "goal": "Run a check",
            "mode": "sync",
            "timeout": 60000,
        }
    path = f"{lab.project}/{call['path']}"
    if call["action"] == "read":
        return "read_file", {"filePath": path, "startLine": 1, "endLine": 5000}
    if call["action"] == "edit":
        return "replace_string_in_file", {"filePath": path, "oldString": call["old"], "newString": call["new"]}
    return "create_file", {"filePath": path, "content": call["content"]}


def turn(lab, prompt, index):
    do(
        lab,
        f'await page.click(".interactive-input-editor"); await page.keyboard.insertText({json.dumps(prompt)});'
        'await page.waitForTimeout(1500); await page.keyboard.press("Enter")',
    )
    last = lab.scenario["turns"][index]["steps"][-1]["say"].split()[-1]
    for _ in range(90):
        time.sleep(1.5)
        screen = do(
            lab,
            r"""const button = page.getByText(/^\s*%s\s*$/).filter({visible: true}).first();
                             if (await button.isVisible()) await button.click({timeout: 5000});
                             return page.locator(".interactive-session").first().innerText()"""
            % answer[0],
        )
        if last in screen:
            time.sleep(4)
            return
    sys.exit(f"never saw {last!r}:\n{screen}")


def finish(lab):
    time.sleep(65)  # the editor saves its chats once a minute
    lab.person.communicate(timeout=60)
    lab.server.terminate()
    lab.server.wait(30)
