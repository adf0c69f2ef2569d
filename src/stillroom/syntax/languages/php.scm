(namespace_definition name: (_) @namespace body: (_)? @body)
(class_declaration name: (_) @name) @definition.class
(trait_declaration name: (_) @name) @definition.class @modifier.trait
(interface_declaration name: (_) @name) @definition.protocol
(enum_declaration name: (_) @name) @definition.enum
(anonymous_class) @definition.class
(base_clause (_) @supertype)
(class_interface_clause (_) @supertype)
(use_declaration [(name) (qualified_name)] @supertype)
(method_declaration name: (_) @name (#eq? @name "__construct")) @definition.constructor
(method_declaration name: (_) @name return_type: (_)? @type) @definition.function
(function_definition name: (_) @name return_type: (_)? @type) @definition.function
(anonymous_function return_type: (_)? @type) @definition.lambda
(arrow_function return_type: (_)? @type body: (_) @value) @definition.lambda

[(for_statement) (foreach_statement) (while_statement) (do_statement)] @scope.loop
(catch_clause) @scope.catch

(simple_parameter type: (_)? @type name: (_) @name default_value: (_)? @value) @binding.parameter
(variadic_parameter type: (_)? @type name: (_) @name) @binding.parameter @modifier.variadic
(property_promotion_parameter type: (_)? @type name: (_) @name default_value: (_)? @value) @binding.parameter
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @binding.property @modifier.assigned
(property_declaration type: (_)? @type (property_element name: (_ (name) @name) default_value: (_)? @value)) @binding.property
(const_declaration (const_element . (name) @name . (_) @value)) @binding.variable @modifier.const
(enum_case name: (_) @name) @binding.property @modifier.case
(assignment_expression left: [(variable_name) (member_access_expression) (list_literal)] @name right: (_) @value) @binding.local
(foreach_statement . (_) @value.element . [(variable_name) (by_ref)] @name) @binding.local
(foreach_statement . (_) @value.element . (pair (_) @name .)) @binding.local
(catch_clause type: (_) @type name: (_) @name) @binding.local
(if_statement
  condition: (_ (binary_expression left: (variable_name) @name "instanceof" right: (_) @type))
  body: (_) @binding.local @within)

(return_statement (_) @return)
[(function_call_expression) (member_call_expression) (nullsafe_member_call_expression) (scoped_call_expression) (object_creation_expression)] @call
(attribute_group) @attribute
(comment) @comment
(namespace_use_declaration) @import

(throw_expression (_) @subject) @construct.raise
