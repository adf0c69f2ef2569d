(part_of_directive (uri) @namespace)
(class_definition name: (_) @name) @definition.class
(mixin_declaration (identifier) @name (class_body) @body) @definition.class @modifier.mixin
(enum_declaration name: (_) @name) @definition.enum
(extension_declaration "on" . (_) @owner) @definition.extension
(type_alias (type_identifier) @name "=" . (_) @type) @definition.alias
[(superclass) (mixins) (interfaces) (mixin_declaration)] @inherited
[(function_signature) (getter_signature) (setter_signature) (operator_signature) (constructor_signature) (constant_constructor_signature)
 (factory_constructor_signature) (redirecting_factory_constructor_signature)] @signature
(function_expression body: (_) @value) @definition.lambda
(type_parameter . (type_identifier) @name (type_bound . (_) @type)?) @binding.generic

[(block) (function_type) (switch_statement_case)] @scope
[(for_statement) (while_statement) (do_statement)] @scope.loop
(try_statement (catch_clause) @scope.catch . (block) @until)

(formal_parameter) @parameter
[(initialized_variable_definition) (initialized_identifier) (static_final_declaration)] @variable
(enum_constant name: (_) @name) @binding.property @modifier.case
(for_loop_parts) @loop
(catch_parameters (identifier) @name @binding.local)
(try_statement (type_identifier) @type . (catch_clause (catch_parameters . (identifier) @name @binding.local @modifier.caught)))
(if_statement . (relational_expression . (identifier) @name . (type_test (is_operator) @_is . (_) @type)) . (_) @binding.local @within (#eq? @_is "is"))

(return_statement (_) @return .)
(selector (argument_part)) @call
(cascade_section (argument_part) @call)
[(new_expression) (const_object_expression) (constructor_invocation) (redirection)] @call
(initializer_list_entry (arguments)) @call
(annotation) @attribute
(documentation_comment) @comment
[(import_specification) (library_export)] @import

(throw_expression (_) @subject .) @construct.raise
