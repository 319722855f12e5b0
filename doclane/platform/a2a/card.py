"""The agent card: a skill for each operation."""

from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill

from doclane.converters.registry import FORMATS
from doclane.operations.registry import OPERATIONS, operation_named
from doclane.version import __version__

USAGE = (
    "Send one file, as bytes or a URL, to get its Markdown and typed elements. For another skill,"
    ' add a data part such as {"operation": "chunk", "options": {"max_chars": 800}}.'
    " Text is not read as an instruction."
)


def agent_card(url: str, needs_key: bool) -> AgentCard:
    media_types = {format.media_type for format in FORMATS.values() if format.media_type}
    card = AgentCard(
        name="Doclane",
        description=f"Reads documents of many formats. {USAGE}",
        version=__version__,
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=version)
            for version in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(streaming=True, push_notifications=False),
        default_input_modes=sorted(media_types | {"application/json", "application/octet-stream"}),
        default_output_modes=["text/markdown", "application/json", "application/octet-stream"],
        skills=[_skill(name) for name in OPERATIONS],
    )
    if needs_key:
        card.security_schemes["bearer"].http_auth_security_scheme.scheme = "Bearer"
        card.security_requirements.add().schemes["bearer"].SetInParent()
    return card


def _skill(name: str) -> AgentSkill:
    operation = operation_named(name)
    fields = operation.options.model_fields
    shared = () if name == "convert" else operation_named("convert").options.model_fields
    options = [
        f"{option}{' (required)' if field.is_required() else ''}: {field.description}"
        for option, field in fields.items()
        if option not in shared
    ]
    how = f'Send a file, and a data part {{"operation": "{name}", "options": {{...}}}}. Options:'
    description = "\n".join([operation.summary, how, *options])
    return AgentSkill(id=name, name=name.title(), description=description, tags=["document", name])
