"""How the HTTP API names options in its messages."""

from ordcorpus.messages import COMMAND_LINE, Command, Option, Wording

KEEPERS_COMMANDS = ("import", "open")


class ServiceWording(Wording):
    """What a client cannot set is named as in a terminal, where the corpus's keeper can."""

    def option(self, option: Option) -> str:
        if option.of in KEEPERS_COMMANDS:
            return COMMAND_LINE.option(option)
        return self.parameter(option)

    def parameter(self, option: Option) -> str:
        """
        >>> API.parameter(Option("by", "word")), API.parameter(Option("new", True))
        ('by=word', 'new=true')
        """
        value = "true" if option.value is True else ", ".join(map(str, option.values))
        if option.name == "into":
            value = "DOCUMENT"
        name = f"{option.step}.{option.name}" if option.step else option.name
        return f"{name}={value}" if value else f"`{name}`"

    def command(self, command: Command) -> str:
        if command.option is None or command.name == "remove":
            return COMMAND_LINE.command(command)
        return f"{command.name} with {self.option(command.option)}"


API = ServiceWording(leaves_out=["shells"])
API_UPLOAD = ServiceWording(leaves_out=["import options"])
"""An upload is read by the corpus's own rules, so advice on how to read it is of no use."""
