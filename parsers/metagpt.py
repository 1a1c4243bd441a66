"""MetaGPT leaves only its settings in the home. A project may hold a saved team state, which is collected."""

from ._contract import Parser

PARSER = Parser("metagpt", nothing_to_parse="only settings in the home; read a project's team.json by hand")
