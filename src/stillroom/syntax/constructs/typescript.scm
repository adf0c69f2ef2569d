(throw_statement (_) @subject) @construct.raise
(catch_clause) @construct.catch
