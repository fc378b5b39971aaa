//! Seeded programs in the subset that HoloScript shares with JavaScript.
//!
//! Each is a set of productions in which `N`, `S`, `B` and `L` stand for an expression that gives a
//! number, a string, a boolean or a list of numbers, `I` for a small integer, and `T` for a statement.

const PRELUDE: &str =
    "let a = 3, b = -0.75, s = 'storm', t = '', l = [4, 1.5, -2], m = { p: 1, q: 2 };
const fs = [], table = new Map(), set = new Set();
function twice(f, x = 2) { return f(f(x)); }
function sum(first = 0, ...rest) { return rest.length ? first + sum(...rest.slice(0, 9)) : first; }
const counter = (() => { let n = 0; return () => ++n; })();
";

const EPILOGUE: &str =
    "log(a, b, s, t, JSON.stringify([l, m, fs.map(f => f()), [...table], [...set]]));";

const NUMBERS: &[&str] = &[
    "a",
    "b",
    "I",
    "I",
    "0.1",
    "1e21",
    "1e-7",
    "255",
    "2.5",
    "m.p",
    "l.length",
    "4294967297",
    "counter()",
];
const STRINGS: &[&str] =
    &["s", "t", "'a'", "' 12 '", "'3.5e2px'", "'Rain, hail'", "''", "'0x1f'", "'é°'"];
const INTEGERS: &[&str] = &["0", "1", "2", "3", "5", "(-1)", "(-2)"];

#[rustfmt::skip]
const NUMBER_RULES: &[&str] = &[
    "(N + N)", "(N - N)", "(N * N)", "(N / N)", "(N % N)", "(N + N * N - N)", "(-N)", "(2 * N)", "(I ** 3)",
    "(N | N)", "(N & N)", "(N ^ N)", "(N << I)", "(N >> I)", "(N >>> I)", "(~N)", "(B ? N : N)", "(N || N)",
    "(N && N)", "(+S)", "(S * N)", "(B + N)", "(a++)", "(--a)", "(a += N)", "(b = N)", "(m.q *= N)", "(m.p--)",
    "(a + (a = N))", "Math.floor(N)", "Math.ceil(N)", "Math.round(N)", "Math.trunc(N)", "Math.abs(N)",
    "Math.sqrt(N)", "Math.sign(N)", "Math.min(N, N)", "Math.max(N, N, N)", "Math.max(...L)", "Math.imul(N, N)",
    "Math.fround(N)", "parseInt(S)", "parseInt(S, 16)", "parseFloat(S)", "Number(S)", "S.length", "S.indexOf(S)",
    "S.lastIndexOf(S)", "S.charCodeAt(I)", "L.length", "L.indexOf(N)", "(L[I] ?? N)", "(L.at(I) ?? N)",
    "L.reduce((x, y) => x + y * N, N)", "L.findIndex(x => x > N)", "(L.find(x => x < N) ?? 0)", "(l.pop() ?? 7)",
    "(l.shift() ?? 7)", "l.push(N)", "twice(x => x * N + 1)", "twice(x => x - b, N)", "sum(N, ...L)",
    "(m[S] ?? N)", "(m.none?.deep.er ?? N)", "(table.get(S) ?? N)", "set.add(N).size",
    "(function go(n) { return n > 0 ? n + go(n - 1) : N; })(I)",
    "(({ p, z = N }) => p + z)(m)", "(([x = 1, y = 2, ...r]) => x * y + r.length)(L)",
    "(() => { try { T return N; } finally { T } })()",
];

#[rustfmt::skip]
const STRING_RULES: &[&str] = &[
    "(S + S)", "(S + N)", "(N + S)", "(S + B)", "(S + L)", "`<${N}|${S}>`", "String(N)", "(N).toFixed(2)",
    "(N).toFixed(0)", "(N).toPrecision(3)", "(N).toPrecision(1)", "(N).toExponential(2)", "(N | 0).toString(16)",
    "((N | 0) / 8).toString(2)", "S.toUpperCase()", "S.toLowerCase()", "S.trim()", "S.slice(I)", "S.slice(I, I)",
    "S.substring(I, I)", "S.charAt(I)", "(S[I] ?? '?')", "S.repeat(2)", "S.padStart(7, S)", "S.padEnd(45)",
    "S.replace(S, S)", "S.replaceAll('a', S)", "S.split(S).join('/')", "[...S].reverse().join('')", "L.join(S)",
    "JSON.stringify({ k: N, v: [S, B] })", "JSON.stringify(JSON.parse(JSON.stringify([L, S])), null, 1)",
    "(typeof N)", "(B ? S : S)", "(S || S)", "Object.keys({ ...m, r: 1 }).join()", "Object.entries(m).flat().join()",
];

#[rustfmt::skip]
const BOOLEAN_RULES: &[&str] = &[
    "(N < N)", "(N <= N)", "(N > N)", "(N >= N)", "(N === N)", "(N != N)", "(S < S)", "(S === S)", "(S == N)",
    "(N >= S)", "(B == N)", "(S !== N)", "(!B)", "(!N)", "(!S)", "(B && B)", "(B || B && B)", "isNaN(N)",
    "Number.isInteger(N)", "S.includes(S)", "S.startsWith(S)", "S.endsWith(S)", "L.includes(N)",
    "L.some(x => x > N)", "L.every(x => x < N)", "('q' in m)", "set.has(N)", "table.delete(S)",
];

#[rustfmt::skip]
const LIST_RULES: &[&str] = &[
    "[N, N, N]", "[...L, N]", "L.slice(I, I)", "L.concat(L, N)", "L.slice().map((x, i) => x * i + N)",
    "L.filter(x => x > N)", "L.map(x => x | 0).sort((x, y) => y - x)", "L.slice().sort()", "L.slice().reverse()",
    "L.flatMap(x => [x, -x])", "l.splice(I, I, N)", "Array.from({ length: 3 }, (_, i) => i * N)",
    "new Array(3).fill(N)", "[...new Set(L)]", "Object.values(m)",
];

#[rustfmt::skip]
const STATEMENT_RULES: &[&str] = &[
    "log(N);", "log(S);", "log(B);", "log(L.join());", "a = N;", "b -= N;", "s = S.slice(0, 90);", "t += S.slice(0, 30);",
    "l = L.slice(0, 8);", "m['k' + I] = N;", "delete m['k' + I];", "l.unshift(N);", "[a, b] = [N, N];", "a ||= N;",
    "table.set(S, N);", "if (B) { T }", "if (B) { T } else if (N) { T } else { T T }", "{ let a = 9; T log(a); }",
    "for (let i = 0; i < 3; i++) { fs.push(() => i); if (B) continue; T if (B) break; }",
    "for (const x of L.slice(0, 3)) { b += x; T }", "for (const k in m) { t += k; }",
    "for (const [k, v] of table) { log(k, v); }", "{ let n = 3; while (n-- > 0 && B) { T } }",
    "{ let n = 0; do { T } while (++n < 2); }", "{ const { p, ...others } = m; log(p, JSON.stringify(others)); }",
    "switch (I) { case 0: T case 1: T break; default: T case 2: T }",
    "try { T if (B) throw new Error(S); T } catch (e) { log(e.message, `${e}`); } finally { T }",
    "for (const n of [1, 2]) { try { if (B) continue; if (B) break; T } finally { log(n); } }",
    "try { try { throw N; } finally { T } } catch (e) { log(e); }",
];

/// The rules for `X`, a value, and `Y`, a statement, of a handler that touches only its own node.
#[rustfmt::skip]
const OWN_VALUES: &[&str] = &[
    "(X + X)", "(X - X)", "(X * X)", "(X / X)", "(X % 3)", "(X + 1)", "(-X)", "(!X)", "(X < X)", "(X & 5)", "(X ?? X)",
    "(X && X)", "(X ? X : X)", "Math.sin(X)", "Math.min(X, X)", "clamp(X, 0, X)", "(state.a++)", "(v = X)",
];
const OWN_LEAVES: &[&str] =
    &["state.a", "state.a", "state.b", "state.odd", "e", "v", "this.position.y", "I", "0.5", "2s"];

#[rustfmt::skip]
const OWN_STATEMENTS: &[&str] = &[
    "state.a = X;", "state.b += X;", "state.odd = X;", "this.position.y = X;", "this.position.x += X;", "v = X;",
    "if (X > X) { Y Y } else { Y }", "if (X == X || X) { Y }", "if (X <= 1) { Y return; }",
    "switch (X) { case 1: Y case 'idle': Y break; default: Y }",
];

struct Generator {
    state: u64,
    text: String,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        choices[(self.state >> 33) as usize % choices.len()]
    }

    fn expand(&mut self, rule: &str, depth: u32) {
        let mut rest = rule;
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
            let (word, after) = rest.split_at(length.max(first.len_utf8()));
            rest = after;
            let is_leaf = depth == 0 || self.pick(&["leaf", "", "", ""]) == "leaf";
            let choices = match (word, is_leaf) {
                ("I", _) => INTEGERS,
                ("N", true) => NUMBERS,
                ("N", false) => NUMBER_RULES,
                ("S", true) => STRINGS,
                ("S", false) => STRING_RULES,
                ("B", true) => &["true", "false", "(a > b)"],
                ("B", false) => BOOLEAN_RULES,
                // A copy, since JavaScript leaves holes where a callback shortens the list.
                ("L", true) => &["[...l]", "[]", "[3, 10, 2]"],
                ("L", false) => LIST_RULES,
                ("T", true) => &["log(a);", "b++;", "t += '.';"],
                ("T", false) => STATEMENT_RULES,
                ("X", true) => OWN_LEAVES,
                ("X", false) => OWN_VALUES,
                ("Y", _) if depth == 0 => &["state.b++;"],
                ("Y", _) => OWN_STATEMENTS,
                _ => {
                    self.text += word;
                    continue;
                }
            };
            let rule = self.pick(choices);
            self.expand(rule, depth.saturating_sub(1));
        }
    }
}

fn generate(seed: u64, rule: &str, depth: u32) -> String {
    let mut generator =
        Generator { state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15), text: String::new() };
    generator.expand(rule, depth);
    generator.text
}

pub(crate) fn program(seed: u64) -> String {
    [PRELUDE, &generate(seed, &"T\n".repeat(24), 4), EPILOGUE].concat()
}

pub(crate) fn self_contained_handler(seed: u64) -> String {
    generate(seed, "let v = 1; Y Y Y Y", 3)
}
