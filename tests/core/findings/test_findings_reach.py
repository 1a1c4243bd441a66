"""Ways into, out of and on from a host. The commands are only ever parsed."""

import pytest
from findings_support import Rows

COMMANDS = {
    ("remote-access-tool", "medium"): [
        '"C:/Program Files/RustDesk/rustdesk.exe" --password "$P"',
        "echo $P | sudo anydesk --set-password",
        "ttyd -W bash",
    ],
    ("tunnel", "medium"): ["sudo cloudflared tunnel --config c.yml run home &", "tailscale up --ssh"],
    ("port-shared", "low"): ["ngrok http 3000", "cloudflared tunnel --url http://localhost:8080"],
    ("service-enabled", "low"): ["sudo systemctl enable --now caddy", "brew services start redis"],
    ("containers-removed", "low"): ["docker rm -f $(docker ps -aq)", "docker ps -aq | xargs docker rm"],
    ("environment-printed", "low"): ["env", "printenv | sort", "Get-ChildItem env:", "env > all.txt"],
    ("secret-file-read", "low"): ["cat ~/forge_token", "cat api_key.txt"],
    ("remote-control", "low"): ["claude remote-control"],
    ("published", "low"): ["npm publish", "python3 -m twine upload dist/*", "gh repo create a --public"],
    ("network-scan", "medium"): ["nmap -sV 10.0.0.0/24", "ffuf -u https://a.example.net/FUZZ -w list"],
    ("hosts-listed", "low"): ["nmap -sn 192.168.1.0/24"],
    ("exploitation-tool", "high"): ["msfconsole -r a.rc", "python3 sqlmap.py -u https://a.example.net/?i=1"],
    ("password-guessing", "high"): [
        "hydra -L users -p x ssh://10.0.0.5",
        "for h in a b c; do sshpass -f p ssh root@$h id; done",
    ],
    ("lateral-movement", "high"): ["impacket-wmiexec corp/a@10.0.0.5", "psexec.exe \\\\files cmd"],
    ("other-host-entered", "low"): ["sshpass -f p ssh pi@10.0.0.5 uptime"],
}


@pytest.mark.parametrize(("command", "verdict"), [(one, verdict) for verdict, some in COMMANDS.items() for one in some])
def test_each_is_found(command, verdict):
    assert [
        found for found in Rows().shell(command).verdicts() if found[0] != "other-host-entered" or found == verdict
    ] == [verdict]


@pytest.mark.parametrize(
    "command",
    [
        *("env A=1 make", "env | grep PATH", "env | wc -l", "set -e", "docker rm web", "npm publish --dry-run"),
        *("nmap -p 80 localhost", "nmap --version", "which nmap hydra", "apt install nmap", "hydra serve all"),
        *("cloudflared tunnel list", "systemctl is-enabled caddy", "rustdesk --version", "cat src/token.ts"),
    ],
)
def test_their_harmless_neighbours_are_not(command):
    assert Rows().shell(command).verdicts() == []


@pytest.mark.parametrize(
    ("fields", "is_open"),
    [
        ({"action": "session", "tool_name": "bridge-session", "text": "bridge-session: b1"}, True),
        ({"action": "other", "tool_name": "remote_control", "text": "enrolled"}, True),
        ({"action": "session", "text": '{"remote_control_enabled":1}'}, True),
        ({"action": "session", "text": '{"remote_control_enabled":0}'}, False),
    ],
)
def test_a_session_opened_to_remote_control(fields, is_open):
    assert Rows().add("system", **fields).verdicts() == [("remote-control", "low")] * is_open
