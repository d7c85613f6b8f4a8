//! Objects whose classes a container or a mocking library has made.

use super::edges;
use crate::support::{Run, Sandbox, maven, path_list};

const PROJECT: &str = "package shop;
    interface Ledger { int total(); }
    class PaperLedger implements Ledger { public int total() { return 1; } }
    class Rates { int rate() { return 2; } }
    class Till {
        static int guice(Rates rates) { return rates.rate(); }
    }
    class EasyTill {
        static int ofClass(Rates rates) { return rates.rate(); }
        static int ofInterface(Ledger ledger) { return ledger.total(); }
    }
    class OtherTill {
        static int proxy(Ledger ledger) { return ledger.total(); }
    }";

const TEST: &str = "package shop;
    import com.google.inject.Guice;
    import com.google.inject.matcher.Matchers;
    import java.lang.reflect.Proxy;
    import org.easymock.EasyMock;
    class Day {
        public static void main(String[] words) {
            Rates intercepted = Guice.createInjector(binder -> binder.bindInterceptor(
                Matchers.only(Rates.class), Matchers.any(), call -> call.proceed())).getInstance(Rates.class);
            System.out.println(intercepted.getClass() != Rates.class);
            Till.guice(intercepted);
            OtherTill.proxy((Ledger) Proxy.newProxyInstance(
                Ledger.class.getClassLoader(), new Class<?>[] {Ledger.class}, (proxy, method, arguments) -> 3));
            Rates rates = EasyMock.niceMock(Rates.class);
            Ledger ledger = EasyMock.niceMock(Ledger.class);
            EasyMock.replay(rates, ledger);
            EasyTill.ofClass(rates);
            EasyTill.ofInterface(ledger);
        }
    }";

#[test]
fn an_intercepted_object_is_real_and_a_proxy_is_a_mock_only_if_a_mocking_library_handles_it() {
    let libraries =
        maven::with_dependencies(&["com.google.inject:guice:7.0.0", "org.easymock:easymock:5.6.0"]);
    let class_path = path_list(&[vec!["classes".into(), "tests".into()], libraries].concat());
    let sandbox = Sandbox::new();
    sandbox.write("src/Till.java", PROJECT).compile(&[]).write("test/Day.java", TEST);
    sandbox.javac().args(["-cp", &class_path, "-d", "tests", "test/Day.java"]).run().succeeds();
    let options = ["--classes", "classes", "--scope", "relation"];
    sandbox.run_short_lived_java(&options, &["-cp", &class_path, "shop.Day"]).succeeds().prints("true");

    let edges = edges(&sandbox, &[]);
    let outcome = |method: &str| {
        let edge = edges.iter().find(|edge| edge.site.method == method).unwrap();
        (edge.status.as_str(), edge.only_mock.as_deref())
    };
    assert_eq!(outcome("guice"), ("covered", None));
    assert_eq!(outcome("ofClass"), ("missed", Some("shop.Rates")));
    assert_eq!(outcome("ofInterface"), ("missed", Some("shop.Ledger")));
    assert_eq!(outcome("proxy"), ("missed", None));
}
