(class_specifier name: (_)? @record body: (_)) @definition.class
(namespace_definition name: (_) @namespaces) @whole
(namespace_definition !name body: (_) @attribute.static)
(alias_declaration name: (_) @name type: (_) @type) @definition.alias
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @supertype)
(lambda_expression) @definition.lambda
(template_declaration parameters: (_) @generics (_) @templated .)
(access_specifier) @access

(for_range_loop) @scope.loop
(catch_clause) @scope.catch
(if_statement) @scope
(type_descriptor (abstract_function_declarator) @scope)

[(optional_parameter_declaration) (variadic_parameter_declaration)] @parameter
(parameter_list "..." @binding.parameter @modifier.variadic)
(for_range_loop type: (_) @type declarator: (_) @declarator right: (_) @value.element) @whole

(return_statement (_) @return)
[(new_expression) (field_initializer)] @call
(init_declarator value: (argument_list)) @call
[(using_declaration) (namespace_alias_definition)] @import

(throw_statement (_) @subject) @construct.raise
(new_expression "new" @construct.new)
