"""From an agent's own tool call to the action and target that are the same for every agent."""

from ..core.contract.tools import Tool, Tools, arguments_of, command_line, patch_paths, path_of, unwrap

__all__ = ["Tool", "Tools", "arguments_of", "command_line", "patch_paths", "path_of", "unwrap"]
