(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.struct
(enum_item name: (_) @name) @definition.enum
(enum_variant name: (_) @name) @definition.struct @modifier.case
(trait_item name: (_) @name bounds: (_)? @extends) @definition.protocol
(impl_item trait: (_)? @extends type: (_) @owner) @definition.extension
(type_item name: (_) @name type: (_) @type) @definition.alias
(mod_item name: (_) @name body: (_)) @definition.namespace
(function_item name: (_) @name return_type: (_)? @type) @definition.function
(function_signature_item name: (_) @name return_type: (_)? @type) @definition.function
(macro_definition name: (_) @name @body) @definition.macro
(closure_expression return_type: (_)? @type body: (_) @value) @definition.lambda
(type_parameter name: (_) @name bounds: (_)? @type) @binding.generic
(where_predicate left: (type_identifier) @name bounds: (_) @type) @binding.generic
(associated_type name: (_) @name bounds: (_)? @type) @binding.generic

[(block) (match_arm) (if_expression)] @scope
[(for_expression) (while_expression)] @scope.loop

(parameter pattern: (_) @name type: (_) @type) @binding.parameter
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern) (mut_pattern) (struct_pattern) "_"] @name @binding.parameter)
(field_declaration name: (_) @name type: (_) @type) @binding.property
(ordered_field_declaration_list "(" . (visibility_modifier)? . type: (_) @type @binding.property @named.0)
(const_item name: (_) @name type: (_) @type value: (_)? @value) @binding.variable @modifier.const
(static_item name: (_) @name type: (_) @type value: (_)? @value) @binding.variable @modifier.static
(let_declaration pattern: (_) @name type: (_)? @type value: (_)? @value) @binding.local
(let_condition pattern: (_) @name value: (_) @value) @binding.local
(for_expression pattern: (_) @name value: (_) @value.element) @binding.local
(match_expression value: (_) @value body: (_ (match_arm pattern: (_ . (_) @name)) @binding.local))

[(call_expression) (macro_invocation)] @call
(attribute_item) @attribute
(line_comment) @comment
(use_declaration) @import
(extern_crate_declaration name: (_) @module alias: (_) @alias) @import

(try_expression "?" @construct.try)
(unsafe_block) @construct.unsafe
