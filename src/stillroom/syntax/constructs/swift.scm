((try_operator) @construct.try (#not-eq? @construct.try "try!"))
((try_operator) @construct.force-try (#eq? @construct.force-try "try!"))
(as_operator "as?") @construct.optional-cast
(as_operator "as!") @construct.force-cast
(control_transfer_statement (throw_keyword) . (_) @subject) @construct.raise
(existential_type) @construct.any
(type_annotation [(user_type) @construct.bare-error (optional_type (user_type) @construct.bare-error)] (#eq? @construct.bare-error "Error"))
