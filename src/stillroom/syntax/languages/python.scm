(class_definition name: (_) @name) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @supertype))
(function_definition name: (_) @name return_type: (_)? @type) @definition.function
(lambda body: (_) @value) @definition.lambda
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)]) right: (_) @type) @definition.alias
(function_definition type_parameters: (_ (type [(identifier) @name (constrained_type . (type (_) @name) . (_) @type)]) @binding.generic))
(class_definition type_parameters: (_ (type [(identifier) @name (constrained_type . (type (_) @name) . (_) @type)]) @binding.generic))

[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope.loop
(except_clause) @scope.catch

(parameters (identifier) @name @binding.parameter)
(lambda_parameters (identifier) @name @binding.parameter)
(typed_parameter . (identifier) @name type: (_) @type) @binding.parameter
(default_parameter name: (_) @name value: (_) @value) @binding.parameter
(typed_default_parameter name: (_) @name type: (_) @type value: (_) @value) @binding.parameter
(list_splat_pattern (identifier) @name) @binding.parameter @modifier.variadic
(dictionary_splat_pattern (identifier) @name) @binding.parameter @modifier.variadic

(assignment left: (_) @name type: (_)? @type right: (_)? @value) @binding.variable
(named_expression name: (_) @name value: (_) @value) @binding.variable
(for_statement left: (_) @name right: (_) @value.element) @binding.local
(for_in_clause left: (_) @name right: (_) @value.element) @binding.local
(with_item (as_pattern . (_) @value.entered alias: (_ (_) @name))) @binding.local
(except_clause (as_pattern . (_) @type alias: (_ (_) @name)) @binding.local)

(if_statement
  condition: (call function: (identifier) @_test arguments: (_ . (identifier) @name . (_) @type))
  consequence: (_) @binding.local @within (#eq? @_test "isinstance"))

(return_statement (_) @return)
(yield "yield" . (_) @return)
(call) @call
(decorator) @attribute
(block . (expression_statement . (string) @doc))

(import_statement name: (dotted_name) @module) @import
(import_statement name: (aliased_import name: (_) @module alias: (_) @alias)) @import
(import_from_statement module_name: (_) @module name: (dotted_name) @name) @import
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @name alias: (_) @alias)) @import
(import_from_statement module_name: (_) @module (wildcard_import) @everything) @import
(future_import_statement "__future__" @module name: (_) @name) @import

(raise_statement . (_)? @subject) @construct.raise
(raise_statement cause: (_)) @construct.raise-from
(except_clause value: (_)? @subject) @construct.catch
(assert_statement) @construct.assert
(binary_operator left: (string) "%") @construct.percent-format
(string (string_start) . (string_content)? . (interpolation)) @construct.f-string
