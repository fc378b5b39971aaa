//! A host with a `log`, and nodes that have a position and a `state`.

use holoscript_script::{Binding, Channel, Code, Compiled, Context, Failure, Heap, Host, Linker};
use holoscript_script::{Machine, Node, Record, Result, Value};
use holoscript_syntax::ast::ItemKind;
use holoscript_syntax::{Diagnostic, Unit};

const LOG: u32 = 0;
const MILLISECONDS: u32 = 1;

pub(crate) fn code(body: &str) -> Code {
    let parsed = holoscript_syntax::parse(&format!("{HEADER}{body}\n}}"));
    assert_eq!(parsed.diagnostics, [], "{body}");
    let ItemKind::Block(block) = &parsed.items[0].kind else { panic!("not a block") };
    let (parameters, body) = (block.parentheses().cloned(), block.body.items.clone());
    Code { parameters, body, span: block.body.span }
}

const HEADER: &str = "on_hit(e) {\n";

#[derive(Default)]
pub(crate) struct Stage {
    pub log: Vec<String>,
    /// Those of each node.
    pub positions: Vec<[f64; 3]>,
    pub states: Vec<Value>,
}

impl Linker for Stage {
    fn link(&mut self, name: &str, member: Option<&str>) -> Option<Binding> {
        match (name, member) {
            ("this", None) => Some(Binding::This),
            ("state", None) => Some(Binding::Record(Record::State)),
            ("log", None) => Some(Binding::Function(LOG)),
            ("milliseconds", None) => Some(Binding::Function(MILLISECONDS)),
            _ => None,
        }
    }
}

impl Host for Stage {
    fn load(&mut self, _: &mut Heap, _: &Context, _: u32) -> Result<Value> {
        unreachable!("the stage links no slot")
    }

    fn store(&mut self, _: &mut Heap, _: &Context, _: u32, _: Value) -> Result<()> {
        unreachable!("the stage links no slot")
    }

    fn call(
        &mut self,
        machine: &mut Machine,
        _: &Context,
        function: u32,
        _: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        if function == MILLISECONDS {
            let delay = machine.heap.quantity(arguments[0]).unwrap();
            return Ok((delay.value * if delay.unit == Unit::Bare { 1.0 } else { 1000.0 }).into());
        }
        let mut line = String::new();
        for (index, &argument) in arguments.iter().enumerate() {
            line += if index > 0 { " " } else { "" };
            machine.heap.display(argument, self, &mut line)?;
        }
        self.log.push(line);
        Ok(Value::NULL)
    }

    fn get(&mut self, heap: &mut Heap, node: Node, key: Value) -> Result<Value> {
        Ok(match heap.text(key) {
            Some("position") => {
                heap.new_vector(self.positions[node.0 as usize], Some((node, Channel::Position)))
            }
            _ => Value::NULL,
        })
    }

    fn set(&mut self, heap: &mut Heap, node: Node, key: Value, value: Value) -> Result<()> {
        if heap.text(key) != Some("position") {
            return Err(Failure::new("no such property"));
        }
        self.positions[node.0 as usize] =
            heap.vector(value, self.positions[node.0 as usize], "position")?;
        Ok(())
    }

    fn axis(&self, node: Node, _: Channel, axis: usize) -> Result<f64> {
        Ok(self.positions[node.0 as usize][axis])
    }

    fn set_axis(&mut self, node: Node, _: Channel, axis: usize, value: f64) -> Result<()> {
        self.positions[node.0 as usize][axis] = value;
        Ok(())
    }

    fn name(&self, _: Node) -> String {
        "Lamp".into()
    }

    fn random(&mut self, _: &Context) -> f64 {
        0.5
    }

    fn seconds(&self) -> f64 {
        12.5
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.states.iter().copied().for_each(visit);
    }
}

#[derive(Default)]
pub(crate) struct Play {
    pub machine: Machine,
    pub stage: Stage,
}

impl Play {
    /// The context of the node of that number, which is made if it is the next.
    pub(crate) fn context(&mut self, node: usize) -> Context {
        if node == self.stage.states.len() {
            self.stage.states.push(self.machine.heap.new_map(0));
            self.stage.positions.push([0.0; 3]);
        }
        let records = [self.stage.states[node], Value::NULL, Value::NULL, Value::NULL];
        Context { node: Node(node as u64), owner: 0, records }
    }

    pub(crate) fn compile(&mut self, body: &str) -> Compiled {
        self.machine.compile(&code(body), &mut self.stage)
    }

    pub(crate) fn call(&mut self, code: Compiled) -> std::result::Result<(), Box<Diagnostic>> {
        let context = self.context(0);
        let outcome = self.machine.call(&mut self.stage, code, &context, &[]);
        outcome.map(drop).map_err(|failure| Box::new(failure.into_diagnostic()))
    }
}

/// What the code logs, a line for each call.
pub(crate) fn output(body: &str) -> String {
    let mut play = Play::default();
    let code = play.compile(body);
    play.call(code).unwrap_or_else(|failure| panic!("{}\nin {body}", failure.message));
    play.stage.log.join("\n")
}

/// The diagnostic with which the code fails, and the source that it points at.
pub(crate) fn failure(body: &str) -> (Diagnostic, String) {
    let mut play = Play::default();
    let code = play.compile(body);
    let diagnostic = *play.call(code).expect_err(body);
    let place = format!("{HEADER}{body}\n}}")[diagnostic.span.range()].into();
    (diagnostic, place)
}
