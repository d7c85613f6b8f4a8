//! The rules of the ranking, on made-up coverage. Comments in each source say what the tests miss, and what is expected:
//!
//! | Comment | Means |
//! |---|---|
//! | `//-` | The line never ran. On a method's first line, the method never ran. |
//! | `//~` | The `if` on this line was never skipped. |
//! | `//=` | The value from one such line never got to the other. |
//! | `//> group: words` | The best gap of this line is in that group, with these words. No other line has a listed gap. |

use ducat_data::Module;
use ducat_testing::compile;

use super::callers::Callers;
use super::signal::Signal;
use super::steering::Methods;
use super::stretch::Stretch;
use super::{Quiet, RankedGap};
use crate::tests::{data_in, report_of};
use crate::{Report, Scope, Status};

fn cover_as_commented(report: &mut Report, source: &str) {
    let has = |line: u16, mark: &str| source.lines().nth(usize::from(line) - 1).unwrap().contains(mark);
    for class in &mut report.classes {
        for method in &mut class.methods {
            method.has_run = !has(method.line, "//-");
            let has_run = method.has_run;
            let ran = |line| has_run && !has(line, "//-");
            let took = |turn: ducat_method::items::Turn| {
                let [from, to] = [turn.decision.line, turn.target.line];
                ran(from) && ran(to) && !(has(from, "//~") && to != from + 1)
            };
            method.lines.iter_mut().for_each(|(&number, line)| line.status = Status::of(ran(number)));
            method.branches.iter_mut().for_each(|(turn, status)| *status = Status::of(took(*turn)));
            method.blocks.iter_mut().for_each(|block| block.status = Status::of(has_run));
            for requirement in method.requirements.iter_mut().filter(|requirement| requirement.is_missed()) {
                let pair = requirement.as_pair().unwrap();
                let (from, to) = (class.definitions[pair.definition].at.map(|at| at.line), pair.at.line);
                let is_apart = has(to, "//=") && from.is_some_and(|from| from != to && has(from, "//="));
                let is_covered = ran(to) && from.is_none_or(ran) && pair.turn.is_none_or(took) && !is_apart;
                (requirement.status, requirement.beyond_branches) = (Status::of(is_covered), is_apart);
            }
        }
        class.has_run = class.methods.iter().any(|method| method.has_run);
    }
}

/// `members` are those of the public class `Shop`. The words of a gap are its message, its reason and its orders.
#[track_caller]
fn check(members: &str) {
    check_tested_by(None, members);
}

/// `test` has the statements of a compiled test, with a variable `shop`.
#[track_caller]
fn check_tested_by(test: Option<&str>, members: &str) {
    let source = format!("package shop; import java.util.*; public class Shop {{\n{members}\n}}");
    let test =
        test.map(|test| format!("package shop; class ShopTest {{ void test(Shop shop) {{ {test} }} }}"));
    let test_file = test.as_deref().map(|test| ("shop/ShopTest.java", test));
    let mut compiled = compile(&Vec::from_iter([("shop/Shop.java", &*source)].into_iter().chain(test_file)));
    let output = compiled.classes.remove("shop.ShopTest").map(|_| "classes/shop/ShopTest.class".into());
    let mut data = data_in(compiled);
    data.project
        .build
        .modules
        .extend(output.map(|output| Module { other_outputs: vec![output], ..Module::default() }));
    let mut report = report_of(&data, Scope::Method);
    cover_as_commented(&mut report, &source);
    let gaps = report.ranked_gaps(&data).gaps;
    let words = |gap: &RankedGap| {
        let orders = Vec::from_iter(gap.orders.iter().map(|order| order.text.as_str())).join("; ");
        format!("{}; {}; {orders}; lines {:?}", gap.message(&report), gap.reason(), gap.lines_at_stake)
    };
    let mut wrong = Vec::new();
    for (number, line) in (1..).zip(source.lines()) {
        let best = gaps.iter().find(|gap| gap.line() == number);
        let found = best.map(|gap| (gap.quiet().map_or("listed", Quiet::name), words(gap)));
        let is_right = match line.split_once("//> ").and_then(|(_, comment)| comment.split_once(": ")) {
            Some((group, part)) => {
                found.as_ref().is_some_and(|found| found.0 == group && found.1.contains(part))
            }
            None => found.as_ref().is_none_or(|found| found.0 != "listed"),
        };
        if !is_right {
            wrong.push(format!("{}: {found:?}", line.trim()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_handler_is_listed_only_if_a_parser_can_throw_to_it() {
    check(
        r#"
        private int plain(String text) { return Integer.parseInt(text); }
        private int caught(String text) {
            try { return Integer.parseInt(text); } catch (RuntimeException e) { return 0; }
        }
        public int reached(String text) {
            try { return plain(text); }
            catch (NumberFormatException e) {                      //- //> listed: a parser there throws this
                throw new IllegalArgumentException("no " + text); }//-
        }
        public int copy(String text) {
            try { return plain(text); }
            catch (NumberFormatException e) {                      //- //> repeat: an earlier gap
                throw new IllegalArgumentException("a " + text); } //-
        }
        public int wrapped(String text) {
            try { return plain(text); }
            catch (NumberFormatException e) {                      //- //> minor: only throws the exception on
                throw new IllegalArgumentException(e); }           //-
        }
        public int shielded(String text) {
            try { return caught(text); }
            catch (NumberFormatException e) {                      //- //> doubtful: may never be thrown
                return text.length(); }                            //-
        }
        public int screened(String text) {
            try { return text.matches("\\d") ? plain(text) : 0; }
            catch (NumberFormatException e) {                      //- //> doubtful: may never be thrown
                return text.hashCode(); }                          //-
        }"#,
    );
}

#[test]
fn a_guard_is_listed_only_if_it_rests_on_what_the_object_has_seen() {
    check(
        r#"
        private final Set<String> names = new HashSet<>();
        public void name(String name) {
            if (name.equals("?"))                                  //> minor: a plain guard
                throw new IllegalArgumentException("a " + name);   //-
        }
        public void add(String name) {
            if (names.contains(name))                              //> listed: it reports an error
                throw new IllegalArgumentException(name);          //-
        }"#,
    );
}

#[test]
fn an_arm_like_a_tested_one_falls_unless_new_code_lies_behind_it() {
    check(
        r#"
        public String show(Object value) {
            if (value instanceof Long)
                return Long.toHexString((Long) value);
            if (value instanceof Double)                           //> minor: like a tested arm
                return Double.toHexString((Double) value);         //-
            if (value instanceof Integer)                          //> listed: 2 lines behind it
                return padded((Integer) value);                    //-
            return "";
        }
        public int rate(char tier) {
            if (tier == 'S')
                return 5;
            if (tier == 'G')                                       //> listed: the code names this case
                return 9;                                          //-
            return 0;
        }
        public char escaped(char letter) {
            switch (letter) {                                      //> minor: like a tested arm
                case 'n': return 10;
                case 't': return 9;
                case 'f': return 12;                               //-
            }
            return letter;
        }
        public boolean isSign(char letter) {
            if (Character.isLetter(letter)) return false;
            switch (letter) {                                      //> doubtful: may exclude each other
                case '$': return true;                             //-
            }
            return false;
        }
        private static String padded(Integer value) {
            return "0".repeat(4 - value % 4);                      //- //> behind: the code that calls it
        }"#,
    );
}

#[test]
fn an_idiom_or_a_branch_without_logic_is_quiet() {
    check(
        r#"
        public void prepare(java.io.File folder) {
            if (!folder.exists())                                  //> minor: too little speaks
                folder.mkdirs();                                   //-
        }
        public String title(String title) {
            if (title == null)                                     //~ //> minor: too little speaks
                title = "none";
            return title;
        }
        public String upper(Map<String, String> all, String key) {
            String found = all.get(key);
            if (found == null)                                     //> minor: too little speaks
                return null;                                       //-
            return found.toUpperCase();
        }
        public Object box(boolean flag) {
            return flag                                            //> minor: too little speaks
                ? Boolean.TRUE
                : Boolean.FALSE;                                   //-
        }
        public void fail(String name) {
            String text = name.startsWith(".")                     //> minor: a log or a message
                ? name.substring(1)                                //-
                : name;
            throw new IllegalArgumentException(text);
        }
        public void refuse(Object value) { throw failure(value); }
        private RuntimeException failure(Object value) {
            if (value instanceof Map)                              //> minor: a log or a message
                return new RuntimeException(value.toString());     //-
            return new RuntimeException();
        }"#,
    );
}

#[test]
fn an_inner_branch_on_the_object_s_own_state_is_doubtful() {
    check(
        r#"
        private Object held;
        private boolean isBack;
        public void back() { isBack = true; }
        public void step(String text) { held = text.trim(); reset(); copy(); }
        private void reset() { isBack = false; }
        private void copy() {
            if (held instanceof List)                              //> doubtful: never be in such a state
                held = new ArrayList<>((List<?>) held);            //-
        }
        public void end(StringBuilder out) {
            if (isBack)                                            //> minor: bookkeeping
                out.append('<');                                   //-
        }"#,
    );
}

#[test]
fn a_branch_needs_more_code_the_less_a_user_can_choose_it() {
    check(
        r#"
        private final Map<String, String> towns = new HashMap<>();
        private String chosen;
        public void all(String text, StringBuilder out) { pad(text, out); town(text, out); new Part().cut(text.trim(), out); }
        public void open(String text, StringBuilder out) {
            if (Character.isDigit(text.charAt(0)))                 //> listed: the arguments alone
                out.append('#');                                   //-
        }
        private void pad(String text, StringBuilder out) {
            if (Character.isSpaceChar(text.charAt(0)))             //> minor: too little speaks
                out.append('_');                                   //-
        }
        private void town(String text, StringBuilder out) {
            if (towns.get(text) == null)                           //> minor: too little speaks
                out.append('?');                                   //-
        }
        protected static class Part {
            public void cut(String text, StringBuilder out) {
                if (text.length() > 70)                            //> doubtful: may never pass such a value
                    out.setLength(70);                             //-
            }
        }
        public void post(List<String> names, boolean sorts) {
            if (sorts)                                             //> listed: a parameter decides it
                Collections.sort(names);                           //-
        }
        public void mail(String[] names, boolean sorts) {
            if (sorts)                                             //> repeat: an earlier gap
                Arrays.sort(names);                                //-
        }
        public void choose(String town) {
            if (!town.equals(chosen))                              //~ //> listed: where the other outcome throws
                throw new IllegalArgumentException();
        }"#,
    );
}

#[test]
fn a_branch_that_a_copy_of_its_method_takes_is_a_repeat() {
    check(
        r#"
        public void print(List<String> names, StringBuilder out) {
            if (names.contains("all"))
                out.append(names);
        }
        public static class Twin {
            public void print(List<String> names, StringBuilder out) {
                if (names.contains("all"))                         //> repeat: a copy of the method
                    out.append(names);                             //-
            }
        }"#,
    );
}

#[test]
fn the_limits_of_one_value_are_one_gap() {
    check(
        r#"
        public int until(java.time.DayOfWeek day) {
            if (day.getValue() < 4)                                //> listed: the code names this limit
                return 4 - day.getValue();                         //-
            return 0;
        }
        public void sort(String one, String other) {
            if (one.compareTo(other) > 0)                          //> minor: a numeric bound
                System.setProperty(other, one);                    //-
        }
        public int since(java.time.DayOfWeek day) {
            if (day.getValue() < 5)                                //> repeat: an earlier gap
                return day.ordinal();                              //-
            return 0;
        }"#,
    );
}

#[test]
fn a_method_that_only_puts_tested_ones_together_is_trivial() {
    check(
        r#"
        private int count;
        public void add(String name, int times) { count += times; }
        public void mark(String name) { count = name.length(); }
        public Shop addMarked(String name) {
            mark(name);                                            //- //> trivial: only hands values on
            add(name, 1);
            add(name, 2);
            mark(name);
            return this;
        }
        public void add(String name, boolean isDouble) {
            int times = 1;                                         //- //> trivial: a tested overload
            if (isDouble) times = 2;
            add(name, times);
        }
        public void mark(char letter) {
            if (letter == ' ')                                     //- //> trivial: a tested overload
                count = 0;
        }
        public String sign() {
            return count < 0 ? "-" : "+";                          //- //> trivial: only hands values on
        }
        public boolean isEmpty() {
            return count == 0;                                     //- //> trivial: only hands values on
        }
        public void limit(int most) {
            if (most < 1) throw new IllegalArgumentException();    //- //> trivial: only hands values on
            count = most;
        }
        public void setCount(int count) {
            if (this.count != count)                               //- //> trivial: only hands values on
                this.count = count;
        }
        public int parsed(String text) {
            try { return Integer.parseInt(text); }                 //- //> trivial: only hands values on
            catch (RuntimeException e) { return -1; }
        }
        public Object copy() {
            try { return clone(); }                                //- //> trivial: only hands values on
            catch (CloneNotSupportedException e) { throw new RuntimeException(e); }
        }"#,
    );
}

#[test]
fn inner_code_that_never_ran_weighs_for_the_public_way_to_it() {
    check(
        r#"
        public int fee(int cents) {
            return share(cents);                                   //- //> listed: it has 1 decision; it has 2 lines
        }
        protected int share(int cents) {
            return cents > 900 ? 9 : cents / 100;                  //- //> behind: the code that calls it
        }
        public java.util.function.IntUnaryOperator atLeast(int least) {
            return                                                 //- //> listed: it has 1 decision
                cents -> cents < least ? least : cents;            //-
        }
        public static final Comparator<String> SHORTEST = new Comparator<>() {
            public int compare(String one, String other) {
                int more = one.length() - other.length();          //- //> listed: call compare(String, String) on Shop.SHORTEST
                if (more != 0) return more;
                return one.compareTo(other);
            }
            public boolean equals(Object other) { return false; }
        };
        static class Unmade implements Comparator<String> {        //-
            static String name() { return "unmade"; }
            public int compare(String one, String other) {
                int more = other.length() - one.length();          //- //> behind: the code that calls it
                if (more != 0) return more;
                return other.indexOf(one);
            }
        }
        public Shop() {}
        public Shop(List<String> names) {                          //-
            addAll(names, true);
        }
        public void putAll(List<String> names) { addAll(names, false); }
        private void addAll(List<String> names, boolean sorts) {
            if (sorts)                                             //> listed: call new Shop(List)
            {   Collections.sort(names);                           //-
                Collections.reverse(names); }                      //-
        }"#,
    );
}

#[test]
fn methods_that_one_test_would_run_are_one_gap() {
    check(
        r#"
        public int clamp(int value, int most) {
            return value > most ? most : value < 0 ? 0 : value;    //- //> listed: 2 decisions
        }
        public long clamp(long value) {
            return value < 0 ? 0 : value;                          //- //> repeat: an earlier gap
        }
        public interface Store { int page(int size); int rank(int size); }
        public static class Sql implements Store {
            public int page(int size) {
                return size > 9 ? 9 : size < 1 ? 1 : size;         //- //> listed: 2 decisions
            }
            public int rank(int size) { return size; }
        }
        public static class Disk implements Store {
            public int page(int size) {
                return size > 5 ? 5 : size;                        //- //> repeat: an earlier gap
            }
            public int rank(int size) {
                return size > 7 ? 7 : size;                        //- //> listed: 1 decision
            }
        }"#,
    );
}

#[test]
fn what_is_nested_in_a_class_that_never_ran_is_one_gap_with_it() {
    check(
        r#"public Shop() {}                                        //-
        public int cap(int size) {
            return size > 9 ? 9 : size < 1 ? 1 : size;             //- //> listed: Shop.cap(int) alone has 2 decisions
        }
        public static class Builder {                              //-
            public int width(int size) {
                return size > 5 ? 5 : size;                        //- //> repeat: an earlier gap
            }
        }"#,
    );
}

#[test]
fn an_override_is_no_part_of_its_caller_if_a_diff_only_hides_the_tested_ones() {
    let source = "public class Shop {
        interface Fee { int of(int cents); }
        static class Old implements Fee { public int of(int cents) { return 1; } }
        static class New implements Fee { public int of(int cents) { return 2; } }
        public int total(Fee fee) { return fee.of(1); }
    }";
    let data = data_in(compile(&[("Shop.java", source)]));
    let mut report = report_of(&data, Scope::Method);
    let is_part = |report: &Report| {
        let mut methods = report.methods();
        let (class, method) =
            methods.find(|(class, method)| class.name == "Shop$New" && method.name == "of").unwrap();
        Callers::of(report, &data).is_part((class.id, method.index))
    };
    assert!(is_part(&report));
    report.classes.retain(|class| class.name != "Shop$Old");
    report.index_classes();
    assert!(!is_part(&report));
}

#[test]
fn a_callee_only_hands_on_what_it_passes_as_an_argument() {
    let source = "public class Shop { void put(StringBuilder out, String word) { out.append(word); } }";
    let data = data_in(compile(&[("Shop.java", source)]));
    let report = report_of(&data, Scope::Method);
    let callers = Callers::of(&report, &data);
    let (class, method) = report.methods().find(|(_, method)| method.name == "put").unwrap();
    let (methods, id) = (Methods::new(&callers), (class.id, method.index));
    let influence = methods.influence(id).unwrap();
    let to_call = Stretch { influence: &influence, start: None, end: 2, methods: &methods, id };
    assert_eq!([to_call.only_hands_on(0), to_call.only_hands_on(1)], [false, true]);
}

#[test]
fn a_value_is_listed_only_if_it_can_make_a_difference() {
    check(
        r#"
        public int cost(int kilos, boolean member, boolean express) {
            int rate = 4;
            if (member) rate = kilos / 2;                          //=
            if (express)
                return 2 * rate;                                   //= //> listed: its conditions are independent
            return 1;
        }
        public String describe(String unit, boolean isOne, boolean hasRange) {
            String text = unit.trim();
            if (isOne) text = unit.toLowerCase();                  //=
            if (hasRange)
                return text + " in between";                       //= //> minor: only joins two texts
            return "";
        }
        public StringBuilder name(StringBuilder out, boolean hasTitle, boolean isShort) {
            if (hasTitle) out = out.append("Dr ");                 //=
            if (isShort)
                return out;                                        //= //> minor: only hands a builder on
            return null;
        }
        public int total(int[][] rows, boolean hasHead) {
            int total = 0;                                         //=
            if (hasHead) total = 9;
            for (int[] row : rows)
                for (int cell : row) total += cell;
            return total;                                          //= //> empty-loop: only needs an empty loop
        }
        public int spare(int[] widths, int room) {
            for (int width : widths) {
                if (width < 9) room -= width;                      //=
            }
            if (widths.length > 3)
                return 2 * room;                                   //= //> repeat: in another order
            return 1;
        }
        public int measured(String[] words) { return length(words); }
        private int length(String[] words) {
            int length = 1;
            for (String word : words) {
                if (word.endsWith("!")) length = word.length();    //=
            }
            if (words.length > 3)
                return 2 * length;                                 //= //> listed: no later round
            return 1;
        }
        public int joined(String[] words) { return last(words); }
        private int last(String[] words) {
            int mark = 1;
            for (String word : words) {
                if (word.isEmpty()) mark = 0;                      //=
            }
            if (words.length > 3)
                return 2 * mark;                                   //= //> doubtful: such rounds
            return 1;
        }
        private int size, depth;
        public void grow() { size++; depth += 2; }
        public int width() {
            int width = 4;
            if (size > 9) width = 0;                               //=
            if (depth > 9)
                return 2 * width;                                  //= //> doubtful: never be in such a state
            return 1;
        }
        public Object resolve(Object type, Map<Object, Object> bound) {
            while (true) {
                if (type instanceof String) {
                    type = bound.get(type);                        //=
                } else if (type instanceof List) {
                    return (List<?>) type;                         //= //> doubtful: may exclude each other
                } else {
                    return null;
                }
            }
        }"#,
    );
}

#[test]
fn what_a_test_cannot_see_or_survive_is_quiet() {
    check(
        r#"
        public void trim(ArrayList<String> names, Object[] slots, boolean isDone) {
            if (isDone) {                                          //> minor: which a test cannot see
                names.trimToSize();                                //-
                slots[0] = null; }                                 //-
        }
        public void run(String option) {
            if (option.equals("--help"))                           //> minor: it exits the JVM
                usage();                                           //-
        }
        private void usage() {
            System.exit(2);                                        //-
        }"#,
    );
}

#[test]
fn another_type_of_a_tested_value_needs_logic_of_its_own() {
    check(
        r#"
        public List<?> sizes(Object given) {
            if (given instanceof List)
                return (List<?>) given;
            if (given instanceof Set) {                            //> minor: only converts another type
                List<?> copy = new ArrayList<>((Set<?>) given);    //-
                return Collections.unmodifiableList(copy); }       //-
            if (given instanceof String)                           //> listed: the code names this type
                return Arrays.asList(                              //-
                    ((String) given).split(", *"));                //-
            return null;
        }"#,
    );
}

#[test]
fn an_override_in_a_hidden_class_is_listed_only_near_a_public_call() {
    check(
        r#"
        interface Part { int size(int room); int trim(int room); }
        public int size(Part part) { return part.size(9) + trim(part); }
        private int trim(Part part) { return part.trim(9); }
        static class Plain implements Part {
            public int size(int room) { return room; }
            public int trim(int room) { return room; }
        }
        static class Wide implements Part {
            int used() { return 1; }
            public int size(int room) {
                if (room > 9) return 9;                            //- //> listed: make Shop.size(Part) call size(int)
                if (room < 1) return 1;
                return room;
            }
            public int trim(int room) {
                if (room > 8) return 8;                            //- //> doubtful: on an object of this class
                if (room < 2) return 2;
                return room;
            }
        }
        static class Tall implements Part {
            public int size(int room) {
                if (room > 7) return 7;                            //- //> repeat: an earlier gap
                room++;
                return room;
            }
            public int trim(int room) { return 0; }
        }
        static class Unused implements Comparator<String> {
            public int compare(String one, String other) {
                int more = other.length() - one.length();          //- //> behind: the code that calls it
                if (more != 0) return more;
                return other.indexOf(one);
            }
        }"#,
    );
}

#[test]
fn twins_in_a_class_are_one_gap() {
    check(
        r#"
        private static final int[] ZEROS = {0}, ONES = {1};
        public void zero(int[] all, int count) {
            while (count > 64) {                                   //> listed: lines [6, 7]
                System.arraycopy(ZEROS, 0, all, count, 1);         //-
                count -= 64; }                                     //-
        }
        public void one(int[] all, int count) {
            while (count > 64) {                                   //> repeat: an earlier gap
                System.arraycopy(ONES, 0, all, count, 1);          //-
                count -= 64; }                                     //-
        }
        public int low(int size) {
            return cap(size) + 1;                                  //- //> listed: 2 decisions
        }
        public int high(int size) {
            return cap(size) * 2;                                  //- //> repeat: an earlier gap
        }
        public int most(int size) {
            return size > 70 ? 70 : size;                          //- //> listed: 1 decision
        }
        public int longest(int size) {
            return size > 90 ? 90 : size;                          //- //> repeat: an earlier gap
        }
        private int cap(int size) {
            return size > 9 ? 9 : size < 1 ? 1 : size;             //-
        }"#,
    );
}

#[test]
fn a_value_in_a_private_method_is_listed_if_a_public_one_hands_its_conditions_on() {
    check(
        r#"
        public int cost(int kilos, boolean member, boolean express) { return open(kilos, member, express) + shut(kilos, member, true); }
        private int open(int kilos, boolean member, boolean express) {
            int rate = 4;
            if (member) rate = kilos / 2;                          //=
            if (express)
                return 2 * rate;                                   //= //> listed: Shop.cost(int, boolean, boolean) leads to it
            return 1;
        }
        private int shut(int kilos, boolean member, boolean express) {
            int rate = 4;
            if (member) rate = kilos / 3;                          //=
            if (express)
                return 2 * rate;                                   //= //> doubtful: the callers may never pass
            return 1;
        }"#,
    );
}

#[test]
fn the_orders_name_what_would_lead_a_test_astray() {
    check(
        r#"
        private boolean isShut;
        private void checkOpen() { if (isShut) throw new IllegalStateException("shut"); }
        public int next() { checkOpen(); return 1; }
        public int skip(int most) {
            return next() > most ? most : most < 0 ? 0 : 1;        //- //> listed: keep checkOpen() from throwing "shut" at 7
        }
        public int count(Collection<String> names) { return names.size(); }
        public int count(Iterable<String> names) {
            int count = 0;                                         //- //> listed: cast any Collection to Iterable
            for (String name : names) if (!name.isEmpty()) count++;
            return count;
        }
        public int parse(String text) {
            try { return Integer.parseInt(text); }                 //- //> listed: also get to the handler at 17
            catch (RuntimeException e) { isShut = true; throw e; }
        }
        private static class Chars extends java.io.Reader {
            public void close() {}
            public int read(char[] all, int from, int most) {
                if (most == 0) return 0;                           //- //> listed: through the supertype Reader
                all[from] = ' ';
                return 1;
            }
        }"#,
    );
}

#[test]
fn the_methods_of_anonymous_classes_have_headlines_of_their_own() {
    check(
        r#"
        public static final Comparable<String> OPEN = new Comparable<>() {
            public int compareTo(String name) {
                return name.length();                              //- //> trivial: `Shop.OPEN.compareTo(String)` never ran
            }
        };
        private final Comparable<String> first = new Comparable<>() {
            public int compareTo(String name) {
                return name.hashCode();                            //- //> trivial: anonymous class in Shop (line 10) never ran
            }
        };"#,
    );
}

#[test]
fn an_internal_class_counts_as_public_where_it_implements_a_public_type() {
    let api = "package shop; public interface Till { void add(int cents); }";
    let source = "package shop.internal; public class Drawer implements shop.Till {
        public void add(int cents) { if (cents > 900) System.gc(); }
        public void drop(int cents) { if (cents > 900) System.exit(1); }
    }";
    let data = data_in(compile(&[("shop/Till.java", api), ("shop/internal/Drawer.java", source)]));
    let report = report_of(&data, Scope::Method);
    let callers = Callers::of(&report, &data);
    let access = |name: &str| {
        let (class, method) = report.methods().find(|(_, method)| method.name == name).unwrap();
        Signal::access(&callers, (class.id, method.index))
    };
    assert_eq!([access("add"), access("drop")], [Signal::Implements, Signal::Internal]);
}

#[test]
fn a_public_method_that_no_test_calls_needs_more_evidence() {
    check_tested_by(
        Some("shop.all(null, null, null); shop.own(null, null); shop.all();"),
        r#"
        public @interface Alias { String[] value(); }
        public void all() { all("", null, null); }
        public void all(String text, Class<?> wanted, StringBuilder out) {
            Class<?> made = text.trim().getClass();
            own(made, out); fed(made, out); handed(wanted, out); large(made, out);
            sign(text.trim(), out); names(made.getAnnotation(Alias.class), out);
        }
        public void own(Class<?> type, StringBuilder out) {
            if (type == Date.class)                                //> listed: tests already call the method
                out.append(1);                                     //-
        }
        public void fed(Class<?> type, StringBuilder out) {
            if (type == UUID.class)                                //> doubtful: no test calls the method itself
                out.reverse();                                     //-
        }
        public void handed(Class<?> type, StringBuilder out) {
            if (type == Locale.class)                              //> listed: Shop.all(String, Class, StringBuilder) leads to it
                out.setLength(2);                                  //-
        }
        public void large(Class<?> type, StringBuilder out) {
            if (type == Timer.class) {                             //> listed: 3 lines behind it
                out.append(type);                                  //-
                out.reverse();                                     //-
                out.append(2); }                                   //-
        }
        public void sign(String text, StringBuilder out) {
            if (text.charAt(0) == '+')                             //> listed: the code names this case
                out.deleteCharAt(0);                               //-
        }
        public void names(Alias alias, StringBuilder out) {
            if (alias.value().length > 0)                          //> listed: one element
                out.insert(0, 1);                                  //-
        }
        public static class Control extends ResourceBundle.Control {
            public ResourceBundle newBundle(String name, Locale locale, String format, ClassLoader loader, boolean reloads) {
                if (reloads)                                       //> doubtful: a library calls the method
                    ResourceBundle.clearCache();                   //-
                return null;
            }
        }"#,
    );
}

#[test]
fn a_reason_or_an_order_claims_only_what_holds() {
    check(
        r#"
        public interface Mark {}
        private final List<String> names = new ArrayList<>();
        public void mark(Object value, StringBuilder out) {
            if (value.getClass() == Mark.class)                    //> doubtful: for its own class
                out.append('!');                                   //-
        }
        public void pad(String text, StringBuilder out) {
            if (names.isEmpty()) return;
            if (text.startsWith("0"))                              //> listed: never ran; the method is public
                out.reverse();                                     //-
        }
        public void print(StringBuilder out, String[] words) {
            for (int at = 0; at < words.length; at++)              //> listed: one round of the loop is enough
                out.insert(at * 2, words[at]);                     //-
        }
        private boolean isClosed;
        public void close() { isClosed = true; }
        public void end(StringBuilder out) {
            if (isClosed)                                          //> minor: bookkeeping
                out.append('.');                                   //-
        }
        public static abstract class Tariff {                      //-
            public int of(int cents) {
                return cents > 900 ? 9 : cents / 100;              //- //> listed: on a subtype of Tariff, such as Flat
            }
        }
        public static class Flat extends Tariff {}                 //-"#,
    );
}
