"""A view of a timeline that several parsers' tests assert on."""


def runs(timeline, **fields):
    """Each call's action and target, with its result's outcome, exit code and approval."""
    return [
        (call["action"], call["target"], *map(timeline.result_of(call).get, ("outcome", "exit_code", "approval")))
        for call in timeline.where(turn_type="tool_use", **fields)
    ]
