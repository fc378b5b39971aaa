//! Hostile code ends in a located error, and long runs stay in bounded memory.

use crate::stage::{Play, failure, output};

/// Tests run on 2 MB of stack.
#[test]
fn hostile_code_ends_at_a_limit_that_no_catch_can_stop() {
    for (code, limit) in [
        ("while (true) {}", "steps"),
        ("while (true) { try { null.x } catch (e) {} }", "steps"),
        ("const a = []; while (true) a.push({ n: a.length })", "steps"),
        ("const s = 'x'.repeat(1e7); while (true) s.includes('y')", "steps"),
        ("let a = [1]; for (let i = 0; i < 90; i++) a = [a, a]; `${a}`", "steps"),
        ("function f() { return f() + 1 } f()", "256 deep"),
        ("function f() { [1].map(f) } f()", "256 deep"),
        ("function f() { [2, 1].sort(f) } f()", "256 deep"),
        ("let s = 'x'; while (true) s += s", "64 MB"),
        ("let a = [1]; while (true) a = a.concat(a)", "64 MB"),
        ("[][1e15] = 1", "64 MB"),
        ("'ab'.repeat(1e18)", "64 MB"),
        ("0..1e12", "64 MB"),
        ("let a = []; for (let i = 0; i < 1e5; i++) a = [a]; JSON.stringify(a)", "256 deep"),
        ("const a = []; a.push(a); a.flat(Infinity)", "256 deep"),
    ] {
        let (diagnostic, place) = failure(&format!("try {{ {code} }} catch (e) {{}}"));
        assert_eq!(diagnostic.code.name, "handler-limit", "{code}");
        assert!(diagnostic.message.contains(limit), "{code}: {}", diagnostic.message);
        assert!(!place.is_empty() && code.contains(&place), "{code}: at {place}");
    }
}

#[test]
fn work_below_the_limits_is_allowed() {
    assert_eq!(output("const f = n => n ? f(n - 1) + 1 : 0; log(f(254))"), "254");
    assert_eq!(output("let n = 0; for (let i = 0; i < 3e6; i++) n += i; log(n)"), "4499998500000");
    assert_eq!(
        output("let s = ''; for (let i = 0; i < 3e5; i++) s += 'ab'; log(s.length)"),
        "600000"
    );
    let queue = "const q = 0..2e5; let n = 0; while (q.length) n += q.shift(); log(n)";
    assert_eq!(output(queue), "19999900000");
}

#[test]
fn deep_and_cyclic_values_can_be_printed_copied_and_freed() {
    let code = "const a = [1]; a.push(a); log(a, `${a}`, structuredClone(a)[1][1][0])
        let deep = []; for (let i = 0; i < 3e5; i++) deep = [deep]
        log(structuredClone(deep) == deep)";
    assert_eq!(output(code), "[1,\"...\"] 1, 1\nfalse");
}

#[test]
fn the_deepest_source_compiles() {
    let nest = "(0 ?? 0 || 0 && 0 | 0 ^ 0 & 0 == 0 < 0 << 0 + 0 * ".repeat(120);
    assert_eq!(output(&format!("log({nest}1{})", ")".repeat(120))), "0");
    assert_eq!(output(&format!("log({})", ["1"; 4000].join(" + "))), "4000");
    let finally = format!("{}return{}", "try { ".repeat(100), " } finally { n++ }".repeat(100));
    assert_eq!(output(&format!("let n = 0; function f() {{ {finally} }} f(); log(n)")), "100");
}

#[test]
fn code_with_too_many_variables_is_refused_when_it_runs() {
    let names: Vec<_> = (0..70_000).map(|n| format!("v{n}")).collect();
    let code = format!("const f = ({}) => () => v69999; log(1); f()", names.join(", "));
    assert_eq!(failure(&code).0.message, "this code needs over 65535 variables at once");
}

#[test]
fn memory_stays_flat_while_closures_cycles_and_strings_come_and_go() {
    let mut play = Play::default();
    let code = play.compile(
        "state.n = (state.n ?? 0) + 1
        const ring = { name: `ring ${state.n}`.padEnd(state.n % 90), get: () => ring }
        if (state.last) assert(state.last.get().name.trim() == `ring ${state.n - 1}`)
        state.last = [ring, 1s * state.n].map(x => x)[0]",
    );
    for _ in 0..100_000 {
        play.call(code).unwrap();
        assert!(play.machine.heap.bytes() < 4 << 20);
    }
}

#[test]
fn state_that_only_grows_meets_the_bound_on_memory() {
    let mut play = Play::default();
    let code = play.compile("state.kept = [state.kept, 'x'.repeat(30e6)]");
    let diagnostic = (0..20).find_map(|_| play.call(code).err()).unwrap();
    assert!(diagnostic.message.contains("384 MB"), "{}", diagnostic.message);
}

#[test]
fn collection_in_the_middle_of_a_built_in_loses_nothing() {
    let code = "const junk = () => 'j'.repeat(3e5)
        const list = (0..40).map(n => ({ n: `n${n}` }))
        const kept = list.filter((x, i) => { list[i] = null; x = null; return junk() })
        kept.sort((a, b) => { kept.length = 0; junk(); return b.n.localeCompare(a.n) })
        log(kept.length, kept[0].n, Array.from(kept, x => junk() && [x.n])[39])";
    assert_eq!(output(code), "40 n9 [\"n0\"]");
}
