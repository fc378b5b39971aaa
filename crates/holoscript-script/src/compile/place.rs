//! Variables, members, elements and calls. A chain is followed lazily, so that a whole path such as
//! `this.position.y` or `state.hp` becomes one instruction.

use holoscript_syntax::Span;

use super::{Compiler, Jumps};
use crate::builtins::{BUILTINS, Body, Builtin, Methods};
use crate::bytecode::{Arguments, Hint, Method, Op, Register};
use crate::heap::symbols;
use crate::tree::{Expr, ExprKind, Link, LinkKind, Target, Walk};
use crate::value::Tag;
use crate::{Binding, Channel, Failure, Record, Value};

/// Where a value is, before it is known whether it will be read, written or called.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Register),
    Cell(Register),
    Constant(Value),
    /// A name that the linker lacks, as a string.
    Undefined(Value),
    This,
    Record(Record),
    Field(Record, Value),
    Slot(u32),
    Member(Register, Value),
    Index(Register, Register),
    /// `this.position`.
    OwnVector(Channel),
    OwnAxis(Channel, u8),
    /// `object.position.y`.
    Axis(Register, Channel, u8),
}

fn assigns(link: &Link) -> bool {
    match &link.kind {
        LinkKind::Member(_) => false,
        LinkKind::Index(index) => index.assigns,
        LinkKind::Call(arguments) => arguments.iter().any(|argument| argument.assigns),
    }
}

impl Compiler<'_> {
    /// Reads a variable, a name from outside, or a chain.
    pub(super) fn read_chain(&mut self, expr: &Expr, to: Register) {
        let mut nulls = Jumps::new();
        let (place, span) = self.follow(expr, false, Some(to), &mut nulls);
        self.read(place, to, span);
        if !nulls.is_empty() {
            let end = self.jump(span);
            self.land(nulls);
            self.emit(Op::Constant { to, value: Value::NULL }, span);
            self.land([end]);
        }
    }

    /// The place to assign to. It `is_disturbed` if variables may change before that happens.
    pub(super) fn place(&mut self, expr: &Expr, is_disturbed: bool) -> Place {
        self.follow(expr, is_disturbed, None, &mut Jumps::new()).0
    }

    /// Gives the place at the end of a chain, and the span that a failure there should show. A last
    /// call puts its result in `wanted`. `nulls` gains the jumps of each `?.`.
    fn follow(
        &mut self,
        expr: &Expr,
        is_disturbed: bool,
        wanted: Option<Register>,
        nulls: &mut Jumps,
    ) -> (Place, Span) {
        let (head, mut links) = match &expr.kind {
            ExprKind::Chain(head, links) => (&**head, &links[..]),
            _ => (expr, &[][..]),
        };
        let is_disturbed = is_disturbed || links.iter().any(assigns);
        // Each link leaves its outcome here, and frees all above.
        let (base, mut span) = (self.open.top, head.span);
        let mut place = match &head.kind {
            ExprKind::Local(variable) if self.captured[variable.0] => {
                Place::Cell(self.open.homes[variable])
            }
            ExprKind::Local(variable) if links.is_empty() || !is_disturbed => {
                Place::Register(self.open.homes[variable])
            }
            ExprKind::Global(name) => match links.split_first() {
                Some((Link { kind: LinkKind::Member(member), span: last, .. }, rest))
                    if let Some(binding) = self.linker.link(name, Some(member)) =>
                {
                    (links, span) = (rest, span.to(*last));
                    self.bound(Some(binding), member)
                }
                _ => {
                    let binding = self.linker.link(name, None);
                    self.bound(binding, name)
                }
            },
            _ => self
                .literal(head)
                .map_or_else(|| Place::Register(self.fresh(head)), Place::Constant),
        };
        for (index, link) in links.iter().enumerate() {
            let before = std::mem::replace(&mut span, head.span.to(link.span));
            if link.optional {
                let a = match (place, &link.kind) {
                    // A method keeps its receiver.
                    (Place::Member(..), LinkKind::Call(_)) => self.scoped(|this| {
                        let to = this.temporary();
                        this.read(place, to, before);
                        to
                    }),
                    _ => {
                        let a = self.settle(place, base, before);
                        place = Place::Register(a);
                        a
                    }
                };
                nulls.push(self.emit(Op::JumpIfNull { when: true, a, target: 0 }, span));
            }
            place = match &link.kind {
                LinkKind::Member(name) => {
                    let key = self.heap.constant(name);
                    self.member(place, key, base, before)
                }
                LinkKind::Index(key) => match (place, self.literal(key)) {
                    (_, Some(key)) if key.is_text() => self.member(place, key, base, before),
                    (Place::OwnVector(channel), Some(key))
                        if let Some(axis) = (0..3).find(|&axis| key.float() == f64::from(axis)) =>
                    {
                        Place::OwnAxis(channel, axis)
                    }
                    _ => {
                        let object = self.settle(place, base, before);
                        let key = if is_disturbed { self.fresh(key) } else { self.operand(key) };
                        Place::Index(object, key)
                    }
                },
                LinkKind::Call(arguments) => {
                    let to =
                        wanted.filter(|_| index + 1 == links.len()).unwrap_or(base as Register);
                    self.call(place, arguments, to, base, [before, span]);
                    self.open.top = base;
                    self.temporary();
                    Place::Register(to)
                }
            };
        }
        (place, span)
    }

    fn bound(&mut self, binding: Option<Binding>, word: &str) -> Place {
        match binding {
            Some(Binding::This) => Place::This,
            Some(Binding::Vector(channel)) => Place::OwnVector(channel),
            Some(Binding::Record(record)) => Place::Record(record),
            Some(Binding::Field(record)) => Place::Field(record, self.heap.constant(word)),
            Some(Binding::Slot(slot)) => Place::Slot(slot),
            Some(Binding::Function(function)) => Place::Constant(Value::host_function(function)),
            None => Place::Undefined(self.heap.constant(word)),
        }
    }

    /// For `typeof name`, which does not fail on a name that is missing.
    pub(super) fn global_or_null(&mut self, name: &Expr) -> Register {
        let (place, to) = (self.place(name, false), self.temporary());
        match place {
            Place::Undefined(_) => self.read(Place::Constant(Value::NULL), to, name.span),
            _ => self.read(place, to, name.span),
        }
        to
    }

    /// Gets a place's value into a register: its own, or else `base`.
    fn settle(&mut self, place: Place, base: usize, span: Span) -> Register {
        match place {
            Place::Register(register) => register,
            _ => self.read_to_base(place, base, span),
        }
    }

    fn read_to_base(&mut self, place: Place, base: usize, span: Span) -> Register {
        self.read(place, base as Register, span);
        self.open.top = base;
        self.temporary()
    }

    fn member(&mut self, place: Place, key: Value, base: usize, span: Span) -> Place {
        let channel = |key| self.heap.text(key).and_then(Channel::of_transform);
        let axis = symbols::axis(key).map(|axis| axis as u8);
        match (place, axis) {
            (Place::This, _) if let Some(channel) = channel(key) => Place::OwnVector(channel),
            (Place::Record(record), _) => Place::Field(record, key),
            (Place::OwnVector(channel), Some(axis)) => Place::OwnAxis(channel, axis),
            (Place::Member(object, vector), Some(axis)) if let Some(channel) = channel(vector) => {
                Place::Axis(object, channel, axis)
            }
            _ => Place::Member(self.settle(place, base, span), key),
        }
    }

    pub(super) fn read(&mut self, place: Place, to: Register, span: Span) {
        let hint = Hint::default();
        let op = match place {
            Place::Register(from) => return self.copy(to, from, span),
            Place::Cell(cell) => Op::GetCell { to, cell },
            Place::Constant(value) => Op::Constant { to, value },
            Place::Undefined(name) => {
                return self
                    .fail(Failure::undefined(self.heap.text(name).unwrap_or_default()), span);
            }
            Place::This => Op::This { to },
            Place::Record(record) => Op::Record { to, record },
            Place::Field(record, key) => Op::GetField { record, to, hint, key },
            Place::Slot(slot) => Op::Load { to, slot },
            Place::Member(object, key) => Op::GetMember { to, object, hint, key },
            Place::Index(object, key) => Op::GetIndex { to, object, key },
            Place::OwnVector(_) => self.scoped(|this| {
                let (object, key) = this.holder(place, span).unwrap_or_default();
                Op::GetMember { to, object, hint, key }
            }),
            Place::OwnAxis(channel, axis) => Op::GetOwnAxis { channel, axis, to },
            Place::Axis(object, channel, axis) => {
                Op::GetAxis { channel, axis, to, object, key: self.heap.constant(channel.name()) }
            }
        };
        self.emit(op, span);
    }

    /// The object and the key of a place that is a member, in their plain form.
    fn holder(&mut self, place: Place, span: Span) -> Option<(Register, Value)> {
        let mut name = |channel: Channel| self.heap.constant(channel.name());
        let (holder, key) = match place {
            Place::Member(object, key) => return Some((object, key)),
            Place::Field(Record::Properties, key) => (Place::This, key),
            Place::Field(record, key) => (Place::Record(record), key),
            Place::OwnVector(channel) => (Place::This, name(channel)),
            Place::Axis(object, channel, axis) => {
                (Place::Member(object, name(channel)), symbols::AXES[usize::from(axis)])
            }
            _ => return None,
        };
        let to = self.temporary();
        self.read(holder, to, span);
        Some((to, key))
    }

    pub(super) fn write(&mut self, place: Place, from: Register, span: Span) {
        let hint = Hint::default();
        let op = match place {
            Place::Register(to) => return self.copy(to, from, span),
            Place::Cell(cell) => Op::SetCell { cell, from },
            Place::Undefined(_) => return self.read(place, from, span),
            Place::Field(record, key) => Op::SetField { record, from, hint, key },
            Place::Slot(slot) => Op::Store { from, slot },
            Place::Index(object, key) => Op::SetIndex { object, key, from },
            Place::OwnAxis(channel, axis) => Op::SetOwnAxis { channel, axis, from },
            _ => match self.holder(place, span) {
                Some((object, key)) => Op::SetMember { object, from, hint, key },
                None => {
                    let failure = Failure::new("this cannot be replaced as a whole");
                    return self
                        .fail(failure.help("set its members, or use `Object.assign`"), span);
                }
            },
        };
        self.emit(op, span);
    }

    pub(super) fn delete(&mut self, expr: &Expr) {
        let place = self.place(expr, false);
        let (object, key) = match (place, self.holder(place, expr.span)) {
            (Place::Index(object, key), _) => (object, key),
            (_, Some((object, key))) => (object, self.constant(key, expr.span)),
            _ => return self.fail(Failure::new("only a member can be deleted"), expr.span),
        };
        self.emit(Op::Delete { object, key }, expr.span);
    }

    /// `spans` are those of the callee and of the whole call.
    fn call(&mut self, callee: Place, list: &[Expr], to: Register, base: usize, spans: [Span; 2]) {
        let spreads = list.iter().any(|argument| matches!(argument.kind, ExprKind::Spread(_)));
        if let Place::Constant(function) = callee
            && let Some(index) = function.index(Tag::Builtin).filter(|_| !spreads)
            && let Some(op) = self.math(&BUILTINS[index], list, to)
        {
            self.emit(op, spans[1]);
            return;
        }
        let is_declared = matches!(callee, Place::Field(Record::Locals, _));
        let method = if is_declared { None } else { self.holder(callee, spans[0]) };
        let first = method.map_or(callee, |(receiver, _)| Place::Register(receiver));
        let first = self.read_to_base(first, base, spans[0]);
        let mut arguments = Arguments::Count(list.len() as u16);
        if spreads {
            let to = self.temporary();
            self.list(list, to, spans[1]);
            arguments = Arguments::Spread;
        } else {
            self.row(list);
        }
        match method {
            Some((_, key)) => self.invoke(to, first, key, arguments, spans[1]),
            None => {
                let is_named = is_declared || matches!(callee, Place::Slot(_));
                self.emit(Op::Call { is_named, to, callee: first, arguments }, spans[1]);
            }
        }
    }

    fn invoke(&mut self, to: Register, receiver: Register, key: Value, with: Arguments, at: Span) {
        let builtin = Methods::named(self.heap.text(key).unwrap_or_default());
        self.open.function.methods.push(Method { key, builtin });
        let method = self.open.function.methods.len() as u32 - 1;
        self.emit(Op::Invoke { to, receiver, arguments: with, method }, at);
    }

    /// The one instruction that a call of a function of numbers can be.
    fn math(&mut self, builtin: &Builtin, arguments: &[Expr], to: Register) -> Option<Op> {
        let measured = builtin.measured();
        Some(match (&builtin.body, arguments) {
            (&Body::Unary(function), [a]) => {
                Op::Math1 { circular: None, measured, to, a: self.operand(a), function }
            }
            (&Body::OfAngle(kind), [a]) => Op::Math1 {
                circular: Some(kind),
                measured,
                to,
                a: self.operand(a),
                function: kind.function(),
            },
            (&(Body::Binary(function) | Body::Fold(_, function)), [a, b]) => Op::Math2 {
                measured,
                to,
                a: self.operand_before(a, b),
                b: self.operand(b),
                function,
            },
            (&Body::Ternary(function), [_, _, _]) => {
                Op::Math3 { measured, to, first: self.row(arguments), function }
            }
            _ => return None,
        })
    }

    /// Assigns the parts of what is in `from`, which is a register that it may change.
    pub(super) fn unpack(&mut self, target: &Target, from: Register, span: Span) {
        self.scoped(|this| match target {
            Target::Place(expr) => {
                let place = this.place(expr, false);
                this.write(place, from, expr.span);
            }
            Target::Default(target, default) => {
                let given = this.emit(Op::JumpIfNull { when: false, a: from, target: 0 }, span);
                this.value(default, from);
                this.land([given]);
                this.unpack(target, from, span);
            }
            Target::List(targets, rest) => {
                this.emit(Op::Sequence { walk: Walk::Values, to: from, source: from }, span);
                let part = this.temporary();
                for (index, target) in targets.iter().enumerate() {
                    this.read(Place::Constant(index.into()), part, span);
                    this.read(Place::Index(from, part), part, span);
                    this.unpack(target, part, span);
                }
                if let Some(rest) = rest {
                    this.copy(part, from, span);
                    this.constant(targets.len().into(), span);
                    let slice = this.heap.constant("slice");
                    this.invoke(part, part, slice, Arguments::Count(1), span);
                    this.unpack(rest, part, span);
                }
            }
            Target::Map(targets, rest) => {
                let part = this.temporary();
                let keys: Vec<_> = targets.iter().map(|(key, _)| this.heap.constant(key)).collect();
                for (&key, (_, target)) in keys.iter().zip(targets) {
                    this.read(Place::Member(from, key), part, span);
                    this.unpack(target, part, span);
                }
                if let Some(rest) = rest {
                    this.emit(Op::NewMap { to: part, capacity: 0 }, span);
                    this.emit(Op::Merge { map: part, from }, span);
                    for key in keys {
                        let key = this.scoped(|this| this.constant(key, span));
                        this.emit(Op::Delete { object: part, key }, span);
                    }
                    this.unpack(rest, part, span);
                }
            }
        });
    }
}
