[(class_interface) (class_implementation) (protocol_declaration)] @container
[(method_declaration) (method_definition)] @method
(block_literal) @definition.lambda
(method_parameter . (method_type) @type . (identifier) @name) @binding.parameter
(method_type) @scope
(struct_declaration) @field
(catch_clause) @scope.catch
(catch_clause (type_name . (_) @type (_) @declarator .) @whole)
(for_statement type: (_) @type . (_) @declarator . "in") @whole
(message_expression) @call
(module_import . (_) @module) @import
