import opencode_settings

LIKE = "opencode"
VERSION = "1.0.185"


def setup(lab):
    lab.env.update(
        {f"OPENCODE_DISABLE_{what}": "1" for what in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")}
    )
    opencode_settings.write(lab, "opencode")


def finish(lab):  # native libraries that the binary unpacks at every start
    lab.run(["sh", "-c", "rm -f /tmp/.*.so"])
