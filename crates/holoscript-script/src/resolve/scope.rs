//! Which variable a name means at each point, and which variables closures capture.

use foldhash::{HashMap, HashSet};
use holoscript_syntax::Span;
use smol_str::SmolStr;

use crate::tree::{Block, Statement, Variable};

pub(super) struct Declaration {
    pub span: Span,
    pub constant: bool,
    /// Whether the code has come past its `let`.
    pub ready: bool,
    name: Option<SmolStr>,
    /// How many blocks, and how many functions, were open at the declaration.
    block: usize,
    function: usize,
    captured: bool,
}

#[derive(Default)]
struct Captures {
    in_order: Vec<Variable>,
    seen: HashSet<Variable>,
}

#[derive(Default)]
pub(super) struct Scopes {
    declarations: Vec<Declaration>,
    /// The variables of each name, innermost last.
    visible: HashMap<SmolStr, Vec<Variable>>,
    blocks: Vec<Vec<Variable>>,
    functions: Vec<Captures>,
}

impl Scopes {
    pub(super) fn enter(&mut self) {
        self.blocks.push(Vec::new());
    }

    /// Ends the innermost block, whose statements these are.
    pub(super) fn leave(&mut self, statements: Vec<Statement>) -> Block {
        let variables = self.blocks.pop().unwrap_or_default();
        for name in variables.iter().filter_map(|v| self.declarations[v.0].name.as_ref()) {
            self.visible.get_mut(name).and_then(Vec::pop);
        }
        Block { variables, statements }
    }

    /// Opens a function and the block of its parameters, and says whether it is the outermost.
    pub(super) fn enter_function(&mut self) -> bool {
        self.functions.push(Captures::default());
        self.enter();
        self.functions.len() == 1
    }

    /// Gives the variables that the function captured.
    pub(super) fn leave_function(&mut self) -> Vec<Variable> {
        self.leave(Vec::new());
        self.functions.pop().unwrap_or_default().in_order
    }

    /// The variables of the innermost block.
    pub(super) fn innermost(&self) -> &[Variable] {
        self.blocks.last().map_or(&[], Vec::as_slice)
    }

    /// A variable of no block, for which the construct that needs it makes room.
    pub(super) fn unnamed(&mut self) -> Variable {
        self.declarations.push(Declaration {
            span: Span::default(),
            constant: false,
            ready: true,
            name: None,
            block: self.blocks.len(),
            function: self.functions.len(),
            captured: false,
        });
        Variable(self.declarations.len() - 1)
    }

    pub(super) fn declare_parameter(&mut self, name: &str, span: Span) -> Variable {
        let variable = self.unnamed();
        let declaration = &mut self.declarations[variable.0];
        (declaration.name, declaration.span) = (Some(name.into()), span);
        self.visible.entry(name.into()).or_default().push(variable);
        if let Some(block) = self.blocks.last_mut() {
            block.push(variable);
        }
        variable
    }

    /// Declares `name` in the innermost block. Declared there again, it is the same variable.
    pub(super) fn declare(&mut self, name: &str, span: Span, constant: bool) -> Variable {
        let here = self.find(name).filter(|v| self.declarations[v.0].block == self.blocks.len());
        here.unwrap_or_else(|| {
            let variable = self.declare_parameter(name, span);
            let declaration = &mut self.declarations[variable.0];
            (declaration.constant, declaration.ready) = (constant, false);
            variable
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<Variable> {
        self.visible.get(name)?.last().copied()
    }

    /// Whether the innermost function declares `variable`.
    pub(super) fn is_own(&self, variable: Variable) -> bool {
        self.declarations[variable.0].function == self.functions.len()
    }

    /// Notes a use of `variable`, which every function between here and its own must then capture.
    pub(super) fn touch(&mut self, variable: Variable) -> &mut Declaration {
        let declaration = &mut self.declarations[variable.0];
        for captures in self.functions[declaration.function..].iter_mut().rev() {
            declaration.captured = true;
            if !captures.seen.insert(variable) {
                break;
            }
            captures.in_order.push(variable);
        }
        declaration
    }

    pub(super) fn captured(&self) -> Vec<bool> {
        self.declarations.iter().map(|declaration| declaration.captured).collect()
    }
}
