(defer_statement (_) @subject) @construct.defer
(go_statement (_) @subject) @construct.go
