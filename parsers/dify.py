"""Dify's sandbox volume holds the shell jobs of its agents, each with script, output and exit code, until 5 minutes
after they end. Chats are in PostgreSQL, and are not read.

A job names no chat, so each is a session of its own. Nothing says whether a model or Dify itself wrote the script, so
the actor is empty. `--recover` brings back a removed job's folder, times and exit code, but not its script.
"""

from typing import Any, Dict, Optional

from ._content import text_of, to_json
from ._contract import Events, Files, Group, Parser, Row, Session, Source, Tool
from ._platform import expect_column
from ._time import utc

_OUTPUTS = ("output.log", "stderr.log")
_FACTS = ("status", "exit_code", "reason", "message", "ended_at")
_FAILED = ("terminated", "failed")


def read_jobs(files: Files) -> Events:
    scripts = {source.parts[-2]: source for source in files.matching("script")}

    def on_row(source: Source, row: Row) -> Events:
        script = scripts.pop(row["job_id"], None)
        if script:
            source.used()
            yield from Files([script]).each(on_job, row)
        else:
            facts = to_json({name: row.get(name) for name in _FACTS})
            session = Session(source, row["job_id"], project=row.get("cwd"))
            yield session.system("other", f"a job whose script is gone: {facts}", utc(row["created_at"]), name="job")

    def on_database(source: Source) -> Events:
        expect_column(source, "jobs", "job_id")
        return source.each(source.database().rows("jobs"), on_row, source)

    yield from files.matching("*.db").each(on_database)
    yield from Files(scripts.values()).each(on_job, {})


def on_job(job: Dict[str, Any], script: Source) -> Events:
    job_id, status = script.parts[-2], job.get("status")
    session = Session(script, job_id, project=job.get("cwd"))
    yield session.call("shellctl", job_id, {"script": script.text()}, utc(job.get("created_at")), actor="")
    text = text_of([*(_text(script.near(name)) for name in _OUTPUTS), job.get("message")])
    # A job that was stopped or lost is stored with the exit code 0.
    exit_code, outcome = job.get("exit_code") if status == "exited" else None, "error" if status in _FAILED else ""
    if text or job.get("ended_at"):
        yield session.result(job_id, text, utc(job.get("ended_at")), actor="", exit_code=exit_code, outcome=outcome)


def _text(output: Optional[Source]) -> str:
    return output.text() if output else ""


PARSER = Parser(
    agent="dify",
    validated="source",
    stores=[
        Group(("shellctl/*.db", "shellctl/jobs/*/script"), read_jobs, lambda path: path.rpartition("shellctl/")[0])
    ],
    tools={"shellctl": Tool("shell", lambda given: given["script"].strip())},
)
