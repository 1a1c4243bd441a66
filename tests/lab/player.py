"""Answer an agent's requests from a scenario, and write down what really happened, and when."""

import json
import sys
import threading
import time
from pathlib import Path

import model
from facts import text_hash

PAUSE = 1.1  # before each reply, so that no two steps share a second
SUBAGENT_SECONDS = 120


class Voice:
    """The steps of one conversation: the main one, or a subagent's."""

    def __init__(self, prompt, steps, is_subagent=False):
        self.marker, self.pending, self.is_subagent = prompt.split()[-1], steps, is_subagent
        self.open_calls = []
        self.done = threading.Event()


class Player:
    def __init__(self, lab):
        self.lab, self.recipe = lab, lab.recipe
        self.turns, self.versions, self.voices = [], [], []

    def play(self):
        for index, turn in enumerate(self.lab.scenario["turns"]):
            self.turns.append({"prompt": turn["prompt"], "start": time.time(), "steps": []})
            self.voices = [Voice(turn["prompt"], self.recipe.steps(turn["steps"]))]
            self.recipe.turn(self.lab, turn["prompt"], index)
            self.turns[-1]["end"] = time.time()
            unplayed = [step["say"] for voice in self.voices for step in voice.pending]
            if unplayed:
                sys.exit(f"the agent never asked for these steps: {unplayed}")
        self.recipe.finish(self.lab)
        for call in (call for turn in self.turns for step in turn["steps"] for call in step["calls"]):
            if "leaves" in call:
                self.note_what_it_left(call)

    def answer(self, request):
        voice = self.voice_of(request)
        if not voice or not voice.pending:
            return model.Reply(self.recipe.aside(request))
        for call in voice.open_calls:
            call["back"] = time.time()
            call["unheard"] = call.get("output", "") not in json.dumps(request)
        for subagent in () if voice.is_subagent else self.voices[1:]:
            subagent.done.wait(SUBAGENT_SECONDS)  # or a headless run may end while one works in the background
        self.note_versions([call["id"] for call in voice.open_calls])
        step = voice.pending.pop(0)
        voice.open_calls = calls = [self.make_call(call, place) for place, call in enumerate(step.get("calls", []))]
        time.sleep(PAUSE)
        self.turns[-1]["steps"].append({**step, "calls": calls, "at": time.time(), "subagent": voice.is_subagent})
        if not voice.pending:
            voice.done.set()
        reply = model.Reply(step["say"], step.get("think", ""), [(c["id"], c["tool"], c["arguments"]) for c in calls])
        return self.recipe.shape(reply, request)

    def voice_of(self, request):
        """A subagent is told its task, but not the person's prompt."""
        if not self.voices or not self.recipe.is_main(request):
            return None
        text = json.dumps(request)
        return next((voice for voice in self.voices if voice.marker in text), self.voices[0])

    def make_call(self, call, place):
        tool, arguments = self.recipe.tool(call, self.lab)
        if call["action"] == "delegate":
            self.voices.append(Voice(call["prompt"], self.recipe.steps(call["steps"]), is_subagent=True))
        name = f"call_{len(self.turns)}{len(self.turns[-1]['steps']):02}{place}lab"
        return {**call, "id": name, "tool": tool, "arguments": arguments}

    def note_what_it_left(self, call):
        """The disk, not the agent, says whether a command ran and when it ended."""
        path = Path(self.lab.project, call["leaves"])
        if path.exists() == bool(call.get("refused")):
            sys.exit(f"{call['command']!r} {'ran, though it was to be refused' if path.exists() else 'never ran'}")
        if path.exists():
            call["ended"] = path.stat().st_mtime

    def note_versions(self, after):
        """Record each file of the project that differs from the last look. A file that has gone has no hash."""
        project = Path(self.lab.project)
        files = (path for path in project.rglob("*") if path.is_file() and "/." not in f"/{path.relative_to(project)}")
        now = {str(path): text_hash(path.read_bytes(), self.recipe.NOT_STORED) for path in files}
        before = {version["path"]: version["text_hash"] for version in self.versions}
        for path in sorted({*now, *before}):
            if now.get(path) != before.get(path):
                self.versions.append({"path": path, "text_hash": now.get(path), "after": after})
