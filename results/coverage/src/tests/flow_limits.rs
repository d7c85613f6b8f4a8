//! The search of flow scope ends on code that gives the prover ever new things to know.

use super::*;

#[test]
fn values_that_go_round_a_loop_and_through_a_callee_have_their_pairs() {
    const VARIABLES: usize = 6;
    let declarations = (0..VARIABLES).map(|number| format!("int v{number} = {number};"));
    let steps = (0..VARIABLES).map(|own| {
        let (next, far, period) = ((own + 1) % VARIABLES, (own + 3) % VARIABLES, 2 + own % 5);
        format!(
            "if (round % {period} == 1) v{own} = v{far} > 20 ? v{next} : round;
            try {{ sum += check(v{own}); v{next} = pick(v{far}, round); }}
            catch (IllegalStateException odd) {{ v{far} = sum % 50; }}"
        )
    });
    let source = format!(
        "class A {{
            static int check(int value) {{ if (value % 3 == 1) throw new IllegalStateException(); return value; }}
            static int pick(int value, int round) {{ return round % 4 == 0 ? 77 : value; }}
            static int sum(int rounds) {{
                int sum = 0; {}
                for (int round = 0; round < rounds; round++) {{ {} }}
                return sum;
            }}
        }}",
        String::from_iter(declarations),
        String::from_iter(steps)
    );
    let report = report_of(&data_in(compile(&[("A.java", &source)])), Scope::Flow);
    let (class, check) = report.methods().find(|(_, method)| method.name == "check").unwrap();
    let is_from_pick = |definition| class.site_of(definition).is_some_and(|site| site.method_name == "pick");
    assert!(check.pairs().any(|pair| pair.is_missed() && is_from_pick(pair.definition)));
}
