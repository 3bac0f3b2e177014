"""A team with an input of every type."""

from tests.support.teams import team

SURVEY = team("""
    - {id: report, role: writer, ask: "{{ count }} on {{ topic }} from {{ data }}: {{ files[data] }}", writes: report.md}
""", "survey") + """\
inputs:
  topic: {type: text, title: Topic, description: What the report is <b>about</b>., max_length: 60}
  data: {type: file, title: Answers, extensions: [csv, tsv], max_mib: 1}
  count: {type: integer, title: Findings, min: 1, max: 5, default: 3}
  margin: {type: number, title: Margin of error, min: 0, default: 0.05}
  charts: {type: boolean, title: Draw charts, description: One for each finding., default: yes}
  tone: {choices: {plain: Says it and no more., warm: Says it kindly.}, default: plain}
  notes: {type: text, multiline: true, default: ""}
  logo: {type: file, default: ""}
"""  # fmt: skip  # noqa: E501
