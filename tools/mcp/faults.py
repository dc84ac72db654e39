"""What to tell the owner when a server lets them down."""

from language.phrase import Phrase

NO_COMMAND = Phrase(
    en="The command of the MCP server “{name}” was not found. Install it, or give its full path.",
    zh="找不到 MCP 服务器“{name}”的命令。请先安装，或填写完整路径。",
)
NO_FOLDER = Phrase(
    en="The folder of the MCP server “{name}” was not found. Check its “cwd”.",
    zh="找不到 MCP 服务器“{name}”的工作目录。请检查它的“cwd”。",
)
EXITED = Phrase(
    en="The MCP server “{name}” stopped as it started. Run its command in a terminal to see why.",
    zh="MCP 服务器“{name}”启动后随即退出。请在终端中运行它的命令以查看原因。",
)
UNREACHABLE = Phrase(
    en="The MCP server “{name}” could not be reached. Check its address, and that it is running.",
    zh="无法连接 MCP 服务器“{name}”。请检查它的地址，并确认它正在运行。",
)
REFUSED = Phrase(
    en="The MCP server “{name}” refused access. Check the key in its “headers”.",
    zh="MCP 服务器“{name}”拒绝了访问。请检查“headers”中的密钥。",
)
SILENT = Phrase(
    en="The MCP server “{name}” has not answered, so its tools are left out for now.",
    zh="MCP 服务器“{name}”尚未响应，暂时不使用它的工具。",
)
TIMED_OUT = Phrase(
    en="The MCP server “{name}” did not answer within {seconds:g} seconds. "
    "Check whether it did the work before you try again.",
    zh="MCP 服务器“{name}”在 {seconds:g} 秒内没有响应。重试前请先确认操作是否已经完成。",
)
DROPPED = Phrase(
    en="The connection to the MCP server “{name}” broke during this step. "
    "Check whether it did the work before you try again.",
    zh="执行这一步时与 MCP 服务器“{name}”的连接中断。重试前请先确认操作是否已经完成。",
)
REPORTED = Phrase(
    en="The MCP server “{name}” reported an error: “{words}”",
    zh="MCP 服务器“{name}”报告了错误：“{words}”",
)
GARBLED = Phrase(
    en="The MCP server “{name}” sent a reply that makes no sense. Check for a newer version of it.",
    zh="MCP 服务器“{name}”的回复无法解析。请看看它是否有新版本。",
)
