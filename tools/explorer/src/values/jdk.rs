//! Samples of the JDK's types, and of some of Spring's and of Kotlin's coroutines. No other constructor of the JDK is called unasked,
//! and none of these opens a file or a connection.

use super::parse::Binding;
use crate::expression::Expression;
use crate::types::{OperandType, TypeId};
use crate::{Explorer, Result};

/// The simple names of some types, and their samples. `$0` to `$2` are samples of the first type argument, `$3` is
/// one of the last, and `$text` is a string.
const SAMPLES: &[(&str, &[&str])] = &[
    ("Object Comparable Serializable", &[r#""a""#, r#""b""#, r#""c""#]),
    ("CharSequence", &["$text", r#""ab""#, r#""""#, r#"new StringBuilder("b")"#]),
    ("Number", &["1", "2.5", "0"]),
    ("Class", &["String.class", "Integer.class"]),
    (
        "Iterable Collection List ArrayList",
        &["new ArrayList(Arrays.asList($0))", "new ArrayList(Arrays.asList($0, $1, $2))", "new ArrayList()"],
    ),
    ("Queue Deque LinkedList", &["new LinkedList(Arrays.asList($0, $1))", "new LinkedList()"]),
    ("Set HashSet LinkedHashSet", &["new LinkedHashSet(Arrays.asList($0, $1))", "new LinkedHashSet()"]),
    ("SortedSet NavigableSet TreeSet", &["new TreeSet(Arrays.asList($0, $1))", "new TreeSet()"]),
    (
        "Map HashMap LinkedHashMap",
        &["new LinkedHashMap(Collections.singletonMap($0, $3))", "new LinkedHashMap()"],
    ),
    ("SortedMap NavigableMap TreeMap", &["new TreeMap(Collections.singletonMap($0, $3))", "new TreeMap()"]),
    ("Entry", &["new AbstractMap.SimpleEntry($0, $3)"]),
    (
        "Iterator ListIterator",
        &["new ArrayList(Arrays.asList($0, $1)).listIterator()", "new ArrayList().listIterator()"],
    ),
    ("Enumeration", &["Collections.enumeration(new ArrayList(Arrays.asList($0, $1)))"]),
    ("Stream", &["new ArrayList(Arrays.asList($0, $1)).stream()"]),
    ("Optional", &["Optional.of($0)", "Optional.empty()"]),
    ("Comparator", &["Comparator.naturalOrder()", "Collections.reverseOrder()"]),
    ("Properties", &["new Properties()"]),
    ("BitSet", &["BitSet.valueOf(new long[] {5})", "new BitSet()"]),
    ("Type", &["String.class"]),
    ("ParsePosition", &["new java.text.ParsePosition(0)"]),
    ("Random", &["new Random(1)"]),
    ("UUID", &["new UUID(1, 2)"]),
    ("Date", &["new Date(0)", "new Date(86400000)"]),
    ("Locale", &["Locale.ROOT", "Locale.GERMANY"]),
    ("TimeZone", &[r#"TimeZone.getTimeZone("UTC")"#]),
    ("Currency", &[r#"Currency.getInstance("EUR")"#]),
    ("Pattern", &[r#"java.util.regex.Pattern.compile("a")"#]),
    ("Charset", &["java.nio.charset.StandardCharsets.UTF_8", "java.nio.charset.StandardCharsets.US_ASCII"]),
    (
        "BigDecimal",
        &["BigDecimal.ONE", "BigDecimal.valueOf(2.5)", "BigDecimal.ZERO", "BigDecimal.valueOf(-1)"],
    ),
    ("BigInteger", &["BigInteger.ONE", "BigInteger.valueOf(2)", "BigInteger.ZERO", "BigInteger.valueOf(-1)"]),
    ("Duration", &["Duration.ofMillis(1)", "Duration.ZERO"]),
    ("Instant", &["Instant.EPOCH", "Instant.ofEpochSecond(1)"]),
    ("LocalDate", &["LocalDate.of(2000, 1, 1)", "LocalDate.of(2000, 2, 29)"]),
    ("LocalDateTime", &["LocalDateTime.of(2000, 1, 1, 0, 0)"]),
    ("ZoneId ZoneOffset", &["ZoneOffset.UTC"]),
    ("Clock", &["Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)"]),
    ("Throwable Exception RuntimeException", &["new IllegalStateException($text)"]),
    ("StringBuilder Appendable", &["new StringBuilder()", "new StringBuilder($text)"]),
    ("StringBuffer", &["new StringBuffer()", "new StringBuffer($text)"]),
    ("Reader Readable StringReader", &["new StringReader($text)", r#"new StringReader("")"#]),
    ("BufferedReader", &["new BufferedReader(new StringReader($text))"]),
    ("Writer StringWriter", &["new StringWriter()"]),
    ("PrintWriter", &["new PrintWriter(new StringWriter())"]),
    (
        "InputStream ByteArrayInputStream",
        &["new ByteArrayInputStream(new byte[] {97, 98})", "new ByteArrayInputStream(new byte[] {})"],
    ),
    ("OutputStream ByteArrayOutputStream", &["new ByteArrayOutputStream()"]),
    ("PrintStream", &["new PrintStream(new ByteArrayOutputStream())"]),
    ("ByteBuffer", &["java.nio.ByteBuffer.wrap(new byte[] {97, 98})"]),
    ("CharBuffer", &["java.nio.CharBuffer.wrap(new char[] {'a', 'b'})"]),
];

/// By their whole names. What an unconfined scope starts runs at once, on the caller's thread.
const OF_LIBRARIES: &[(&str, &[&str])] = &[
    ("org.springframework.data.domain.Pageable", &["org.springframework.data.domain.PageRequest.of(0, 2)"]),
    ("org.springframework.data.domain.Sort", &["org.springframework.data.domain.Sort.unsorted()"]),
    (
        "org.springframework.data.domain.Page",
        &[
            "new org.springframework.data.domain.PageImpl(Arrays.asList($0))",
            "org.springframework.data.domain.Page.empty()",
        ],
    ),
    (
        "org.springframework.validation.BindingResult org.springframework.validation.Errors",
        &["new org.springframework.validation.BeanPropertyBindingResult($text, $text)"],
    ),
    ("kotlin.coroutines.CoroutineContext", &["kotlin.coroutines.EmptyCoroutineContext.INSTANCE"]),
    (
        "kotlinx.coroutines.CoroutineScope",
        &[
            "kotlinx.coroutines.CoroutineScopeKt.CoroutineScope(kotlinx.coroutines.Dispatchers.getUnconfined())",
        ],
    ),
    ("kotlinx.coroutines.CoroutineDispatcher", &["kotlinx.coroutines.Dispatchers.getUnconfined()"]),
    ("kotlinx.coroutines.Job", &["kotlinx.coroutines.JobKt.Job(null)"]),
    (
        "kotlinx.coroutines.flow.Flow",
        &[
            "kotlinx.coroutines.flow.FlowKt.asFlow(Arrays.asList($0))",
            "kotlinx.coroutines.flow.FlowKt.asFlow(Arrays.asList($0, $1))",
            "kotlinx.coroutines.flow.FlowKt.emptyFlow()",
        ],
    ),
    ("kotlinx.coroutines.channels.Channel kotlinx.coroutines.channels.SendChannel", &[CHANNEL]),
    (
        "kotlinx.coroutines.channels.ReceiveChannel",
        &[
            CHANNEL,
            "kotlinx.coroutines.flow.FlowKt.produceIn(kotlinx.coroutines.flow.FlowKt.asFlow(Arrays.asList($0)), \
             kotlinx.coroutines.CoroutineScopeKt.CoroutineScope(kotlinx.coroutines.Dispatchers.getUnconfined()))",
        ],
    ),
];

const CHANNEL: &str = "kotlinx.coroutines.channels.ChannelKt.Channel(2147483647, kotlinx.coroutines.channels.BufferOverflow.SUSPEND, null)";

/// The JDK has namesakes elsewhere.
const PACKAGES: [&str; 7] =
    ["java.lang.", "java.text.", "java.util.", "java.io.", "java.nio.", "java.math.", "java.time."];

impl Explorer {
    /// There are none for a type that is not in the table.
    pub(super) fn known_samples(&mut self, wanted: &OperandType) -> Result<Vec<Expression>> {
        let is_of_jdk = PACKAGES.iter().any(|package| self.types().name(wanted.class).starts_with(package));
        let (table, sought) = if is_of_jdk {
            (SAMPLES, self.types().simple_name(wanted.class))
        } else {
            (OF_LIBRARIES, self.types().name(wanted.class))
        };
        let Some(&(_, texts)) = table.iter().find(|(names, _)| names.split(' ').any(|name| name == sought))
        else {
            return Ok(Vec::new());
        };
        let has_placeholders = texts.iter().any(|text| text.contains('$'));
        let bindings = if has_placeholders { self.placeholders(wanted)? } else { Vec::new() };
        let mut samples = Vec::new();
        for text in texts {
            // One whose elements have no samples does not parse, and is left out.
            samples.extend(self.parse_with(text, wanted.class, &bindings)?.ok());
        }
        Ok(samples)
    }

    /// The values for `$0` and its like.
    fn placeholders(&mut self, wanted: &OperandType) -> Result<Vec<Binding>> {
        let mut samples_of =
            |class: Option<&TypeId>| self.samples(&class.copied().unwrap_or(TypeId::OBJECT).into());
        let first = samples_of(wanted.arguments.first())?;
        let last = samples_of(wanted.arguments.last())?;
        let texts = samples_of(Some(&TypeId::STRING))?;
        let mut named: Vec<_> = ["$0", "$1", "$2"].into_iter().zip(first.all.iter().cycle()).collect();
        named.extend(last.all.first().map(|value| ("$3", value)));
        named.extend(texts.all.first().map(|value| ("$text", value)));
        Ok(named.into_iter().map(|(name, value)| Binding { name, value: value.clone() }).collect())
    }
}
