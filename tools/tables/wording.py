"""What the user is told of how a table was read, and of a query that cannot be run."""

from collections.abc import Sequence

from language.phrase import Phrase

_LISTED = 6

TWO_DATE_ORDERS = Phrase(
    en="The dates in column “{name}”, such as {example}, are ambiguous: they may have the day or "
    "the month first. Say which it is, or save them as 2026-04-30.",
    zh="“{name}”列的日期（如 {example}）有歧义：可能是日在前，也可能是月在前。"
    "请说明是哪一种，或改存为 2026-04-30 的形式。",
)
TWO_DECIMAL_SIGNS = Phrase(
    en="The numbers in column “{name}”, such as {example}, are ambiguous: the sign in them may "
    "mark thousands or decimals. Say which it is, or save them without thousands signs.",
    zh="“{name}”列的数字（如 {example}）有歧义：其中的符号可能是千位分隔符，也可能是小数点。"
    "请说明是哪一种，或去掉千位分隔符后重新保存。",
)
ODD_CELL = Phrase(
    en="Check “{cell}”, which is written differently.", zh="请核对写法不同的“{cell}”。"
)
NOTATIONS = {
    "text": Phrase(en="as text", zh="文字"),
    "as_date": Phrase(en="as Excel's numbers for days", zh="Excel 的日期序号"),
    "day_first": Phrase(en="with the day first", zh="日在前"),
    "month_first": Phrase(en="with the month first", zh="月在前"),
    "decimal_point": Phrase(en="with a point for decimals", zh="句点为小数点"),
    "decimal_comma": Phrase(en="with a comma for decimals", zh="逗号为小数点"),
}
YEAR_LAST = Phrase(en="with the year last", zh="年份在最后")
WAS_READ_AS = Phrase(
    en="In column “{name}”, values such as {example} were read {how}.",
    zh="“{name}”列中 {example} 这样的值是按“{how}”读取的。",
)
STRAYS = Phrase(
    en="Column “{name}” has cells that do not fit the others, such as “{example}”, and "
    "were left out: {count:,}.",
    zh="“{name}”列有 {count:,} 个单元格与其他单元格的写法不符（如“{example}”），没有计入。",
)
MIXED_UNITS = Phrase(
    en="Column “{name}” mixes units ({units}), so its values cannot simply be added or compared.",
    zh="“{name}”列混用了不同的单位（{units}），不能直接相加或比较。",
)
HOURS_FIRST = Phrase(en="as hours and minutes", zh="小时和分钟")
ROLES = {
    "record": Phrase(en="counted", zh="计入"),
    "header": Phrase(en="header", zh="表头"),
    "total": Phrase(en="total", zh="合计"),
    "note": Phrase(en="note", zh="备注"),
}
LEFT_OUT = Phrase(
    en="Rows of {name} that are totals or notes were left out: {rows}.",
    zh="{name} 中的合计或备注行没有计入：{rows}。",
)
COUNTED = Phrase(
    en="Rows of {name} that could be taken for something else were counted: {rows}.",
    zh="{name} 中这些容易看错的行已作为数据计入：{rows}。",
)
ROW = Phrase(en="row {number} ({text})", zh="第 {number} 行（{text}）")
NO_HEADER = Phrase(
    en="{name} has no header, so its first row was counted.", zh="{name} 没有表头，第一行已计入。"
)
HIDDEN_ROWS = Phrase(
    en="Hidden rows of {name} are counted, unless you ask to leave them out: {count:,}.",
    zh="{name} 中有 {count:,} 行是隐藏的；除非你要求排除，它们都会计入。",
)
HIDDEN_SHEETS = Phrase(
    en="Hidden sheets of {name} were not read: {sheets}.",
    zh="{name} 中隐藏的工作表没有读取：{sheets}。",
)
JOINED = Phrase(
    en="In {name}, a number such as 1,200 had no quotation marks, and was read as one: {rows}.",
    zh="{name} 中有 1,200 这样未加引号的数字，已按一个数读取：{rows}。",
)
OVERLONG = Phrase(
    en="In {name}, {rows} has more cells than the table has columns, so its figures may be in the "
    "wrong ones. Put a cell that holds the separator in quotation marks, or name every column.",
    zh="{name} 中，{rows}的单元格比表格的列多，数字可能错了列。"
    "请给含分隔符的单元格加上引号，或给每一列都写上列名。",
)
NO_RECORDS = Phrase(
    en="This file has no table with rows in it. Check that it is the right one.",
    zh="这个文件里没有带数据行的表格。请确认是否选对了文件。",
)
TOO_WIDE = Phrase(
    en="A table in it has more than {limit:,} columns. Split it.",
    zh="其中有表格超过了 {limit:,} 列。请把它拆开。",
)
WHICH_ROLE = Phrase(
    en="What is row {number} of {name}? The result depends on it.",
    zh="{name} 的第 {number} 行是什么？结果取决于这一点。",
)
REPLIES = {
    "record": Phrase(en="A record: count it", zh="一条数据，要计入"),
    "total": Phrase(en="A total or note: leave it out", zh="合计或备注，不计入"),
    "header": Phrase(en="The names of columns", zh="表头（列名）"),
}
UNSETTLED = Phrase(
    en="In {name}, it is not clear whether these are records: {rows}. Say which of them count, or "
    "delete the totals and notes from the file.",
    zh="无法确定 {name} 中这些行是不是数据：{rows}。请说明哪些要计入，或从文件中删去合计和备注。",
)
CORRECTED = Phrase(en="{name} is now read so: {changes}.", zh="{name} 现在这样读取：{changes}。")
NO_SUCH_PART = Phrase(
    en="There is no {part} to correct. {known}", zh="找不到要更正的 {part}。{known}"
)
MEASURES = {
    "sum": Phrase(en="total of {name}", zh="{name}的合计"),
    "avg": Phrase(en="average of {name}", zh="{name}的平均值"),
    "min": Phrase(en="lowest {name}", zh="{name}的最小值"),
    "max": Phrase(en="highest {name}", zh="{name}的最大值"),
    "count": Phrase(en="count of {name}", zh="{name}的个数"),
}
ROWS = Phrase(en="rows", zh="行")
BY = Phrase(en="{what}, by {names}", zh="{what}，按{names}")
ONLY_SELECT = Phrase(
    en="Only one SELECT is allowed, and it can only read the tables.",
    zh="只能执行一条 SELECT 语句，并且只能读取表格。",
)
WRONG = Phrase(en="The query is wrong: {why}. {known}", zh="查询有误：{why}。{known}")
KNOWN = Phrase(en="There are: {names}.", zh="现有：{names}。")
NO_TABLES = Phrase(en="No sheet or CSV file is attached.", zh="没有可查询的表格或 CSV 文件。")
READS_NO_TABLE = Phrase(
    en="The query reads none of the tables. {known}", zh="这条查询没有读取任何表格。{known}"
)
TOO_SLOW = Phrase(
    en="The query took more than {seconds:g} seconds. Use a simpler one.",
    zh="查询超过了 {seconds:g} 秒。请改用简单一些的查询。",
)
NO_NUMBERS = Phrase(
    en="Column “{name}” does not hold plain numbers, so it cannot be added up as it is.",
    zh="“{name}”列里不是普通的数字，不能直接求和。",
)
NO_DATES = Phrase(
    en="YEAR, QUARTER, MONTH and DAY take a column that holds only dates.",
    zh="YEAR、QUARTER、MONTH 和 DAY 只能用于全是日期的列。",
)
MISFIT = Phrase(
    en="The cell “{cell}” in column “{name}” (the row of “{row}”) is not written like the others, "
    "so its value is unknown, and this result needs it. Correct it in the file, or say that its "
    "row may be left out (WHERE {texts} IS NULL).",
    zh="“{name}”列的单元格“{cell}”（“{row}”所在的行）与其他单元格写法不符，无法确定它的值，"
    "而这个结果需要用到它。请在文件中改正，或说明可以不计这一行（WHERE {texts} IS NULL）。",
)
NO_ROWS = Phrase(en="No row matches the query.", zh="没有符合这条查询的行。")
FOR = Phrase(en="{what} ({values})", zh="{what}（{values}）")
COLUMN = Phrase(en="column {name} ({how})", zh="{name}列（{how}）")
NEEDS_FIGURES = Phrase(
    en="A chart needs a query whose first column has labels and whose last has numbers.",
    zh="画图用的查询，第一列应是名称，最后一列应是数字。",
)
TOO_MANY = Phrase(
    en="The query gives {count:,} rows, too many for this chart. Group them into {limit}.",
    zh="查询结果有 {count:,} 行，这种图画不下。请先分组，或只取前 {limit} 行。",
)
REPEATED = Phrase(
    en="The label “{label}” comes more than once. Use GROUP BY, so that each has one value.",
    zh="“{label}”出现了不止一次。请用 GROUP BY，让每个名称只有一个数值。",
)
NO_PIE = Phrase(
    en="A pie takes one column of numbers, none of them negative. Use a bar chart.",
    zh="饼图只能用一列数字，且不能有负数。请改用柱状图。",
)


def listed(phrases: Sequence[Phrase]) -> Phrase:
    """Return the first few, and how many more there are."""
    first, more = phrases[:_LISTED], f" +{len(phrases) - _LISTED:,}" * (len(phrases) > _LISTED)
    return Phrase(
        en=", ".join(p.en for p in first) + more, zh="、".join(p.zh for p in first) + more
    )
