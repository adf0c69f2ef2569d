(function_declaration name: (_) @name parameters: (_) @parameters body: (_) @constructing) @whole
(variable_declarator name: (identifier) @name value: (function_expression parameters: (_) @parameters body: (_) @constructing) @whole)
(expression_statement (assignment_expression left: (member_expression object: (_) @target property: (_) @name) right: (_) @given)) @whole
(expression_statement (call_expression function: (_) @_word arguments: (_ . (_) @heir . (_) @base .))
  (#any-of? @_word "inherits" "util.inherits" "utils.inherits" "Object.setPrototypeOf")) @whole
(variable_declarator value: (call_expression function: (_) @_word) @definition.object (#eq? @_word "Object.create"))
(assignment_expression left: (identifier) @name right: [(new_expression) (call_expression) (await_expression)] @value) @binding.local @modifier.reassigned
(program (expression_statement (assignment_expression left: (identifier) right: (assignment_expression left: (_) @_left right: (_) @value)) @binding.variable @named.default @modifier.export) (#eq? @_left "module.exports"))
(program (_ (variable_declarator name: (identifier) @value value: [(assignment_expression) (parenthesized_expression)] @_given) @binding.variable @named.default @modifier.export) (#match? @_given "^[(]?(exports = )?module[.]exports ="))
