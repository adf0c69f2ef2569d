(package_clause (_) @namespace)
(type_spec name: (_) @name type: (interface_type) @body) @definition.protocol
(type_spec name: (_) @name type: (struct_type) @body) @definition.struct
(type_spec name: (_) @name) @definition.struct
(type_spec type: [(type_identifier) (qualified_type) (generic_type) (slice_type) (array_type) (map_type) (function_type) (channel_type)] @supertype)
(type_alias name: (_) @name type: (_) @type) @definition.alias
(slice_type element: (struct_type) @definition.object)
(map_type value: (struct_type) @definition.object)
(composite_literal type: (struct_type) @definition.object)
(var_spec type: (struct_type) @definition.object)
(field_declaration type: (struct_type) @definition.object)
(type_assertion_expression type: (interface_type) @definition.object)
(type_case type: (interface_type) @definition.object)
(field_declaration !name type: (_) @supertype)
(interface_type (type_elem (_) @supertype))
(function_declaration name: (_) @name result: (_)? @type) @definition.function
(method_declaration receiver: (_ (_ type: (_) @owner)) name: (_) @name result: (_)? @type) @definition.function
(method_elem name: (_) @name result: (_)? @type) @definition.function
(func_literal result: (_)? @type) @definition.lambda
(type_parameter_declaration name: (_) @name type: (_) @type) @binding.generic
(method_declaration receiver: (_ (_ type: [(generic_type (_ (type_elem (_) @name @binding.generic))) (pointer_type (generic_type (_ (type_elem (_) @name @binding.generic))))])))

[(block) (if_statement) (expression_case) (type_case) (communication_case) (type_switch_statement)] @scope
(for_statement) @scope.loop
(function_type (parameter_list) @scope)

(method_declaration receiver: (_ (_ name: (_) @name type: (_) @type) @binding.local))
(method_declaration result: (parameter_list (_ name: (_) @name type: (_) @type) @binding.local))
(function_declaration result: (parameter_list (_ name: (_) @name type: (_) @type) @binding.local))
(parameter_declaration name: (_) @name type: (_) @type) @binding.parameter
(method_elem parameters: (_ (parameter_declaration !name type: (_) @type) @binding.parameter))
(method_declaration parameters: (_ (parameter_declaration !name type: (_) @type) @binding.parameter))
(function_declaration parameters: (_ (parameter_declaration !name type: (_) @type) @binding.parameter))
(variadic_parameter_declaration name: (_)? @name type: (_) @type) @binding.parameter @modifier.variadic
(field_declaration name: (_) @name type: (_) @type tag: (_)? @tag) @binding.property
(field_declaration !name type: [(type_identifier) @name (qualified_type name: (_) @name)] @type) @binding.property @modifier.embedded
(var_spec name: (identifier) @name type: (_) @type value: (_)? @value) @binding.variable
(var_spec . name: (identifier) @name . value: (_) @value) @binding.variable
(var_spec name: (identifier) @name) @binding.variable
(const_spec name: (identifier) @name type: (_)? @type value: (_)? @value) @binding.variable @modifier.const
(const_declaration) @constants
(short_var_declaration left: (_) @name right: (_) @value) @binding.local
(receive_statement left: (_) @name right: (_) @value) @binding.local
(range_clause left: (_ . (_) @name) right: (_) @value.key) @binding.local
(range_clause left: (_ (_) . (_) @name) right: (_) @value.element) @binding.local
(type_switch_statement alias: (_ (_) @name)) @binding.local
(type_switch_statement alias: (_ (_) @name) (type_case "case" . (_) @type . ":") @binding.local @within)

(call_expression) @call
(type_conversion_expression type: (generic_type)) @call
(source_file (comment) @constraint (#match? @constraint "^//go:build")) @attribute.foreign
(comment) @comment
(import_spec name: (_)? @alias path: (_) @module) @import

(defer_statement (_) @subject) @construct.defer
(go_statement (_) @subject) @construct.go
((interface_type) @construct.empty-interface (#eq? @construct.empty-interface "interface{}"))
(parameter_declaration type: (type_identifier) @construct.any (#eq? @construct.any "any"))
(map_type value: (type_identifier) @construct.any (#eq? @construct.any "any"))
