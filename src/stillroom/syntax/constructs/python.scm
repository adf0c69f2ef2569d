(raise_statement . (_)? @subject) @construct.raise
(raise_statement cause: (_)) @construct.raise-from
(except_clause value: (_)? @subject) @construct.catch
(assert_statement) @construct.assert
(binary_operator left: (string) "%") @construct.percent-format
(string (string_start) . (string_content)? . (interpolation)) @construct.f-string
