(throw_statement (_) @subject) @construct.raise
(catch_clause (catch_formal_parameter (catch_type) @subject)) @construct.catch
(synchronized_statement (parenthesized_expression) @subject) @construct.lock
(assert_statement) @construct.assert
