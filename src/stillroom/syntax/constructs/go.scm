(defer_statement (_) @subject) @construct.defer
(go_statement (_) @subject) @construct.go
((interface_type) @construct.empty-interface (#eq? @construct.empty-interface "interface{}"))
(parameter_declaration type: (type_identifier) @construct.any (#eq? @construct.any "any"))
(map_type value: (type_identifier) @construct.any (#eq? @construct.any "any"))
