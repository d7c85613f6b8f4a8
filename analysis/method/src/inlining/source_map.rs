//! The `SourceDebugExtension` attribute (JSR 45), which tells where each line number comes from.

use ducat_classfile::ClassFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Source<'a> {
    pub file_name: &'a str,
    /// Kotlin gives the internal name of a class where the format has a path.
    pub class: &'a str,
}

/// `count` line numbers from `first` on stand for those of a source from `line` on.
struct Stretch {
    first: u32,
    count: u32,
    source: usize,
    line: u32,
}

pub(super) struct Origin<'a> {
    pub source: Source<'a>,
    pub line: u16,
    /// Whether the number stands for itself, in the file that the class names as its source.
    pub is_direct: bool,
}

#[derive(Default)]
pub struct SourceMap<'a> {
    sources: Vec<Source<'a>>,
    /// Sorted.
    stretches: Vec<Stretch>,
    /// For a class that is itself a copy: the file of the call that it was made for.
    caller_file: Option<&'a str>,
}

impl<'a> SourceMap<'a> {
    /// A map that is malformed reads as absent.
    pub fn of(file: &ClassFile<'a>) -> Option<Self> {
        let text = str::from_utf8(file.attribute("SourceDebugExtension")?).ok()?;
        let mut rows = text.lines().skip_while(|&row| row != "*S Kotlin").skip(1);
        rows.next().filter(|&row| row == "*F")?;
        let mut map = Self::default();
        while let Some(row) = rows.next().filter(|&row| row != "*L") {
            let (id, file_name) = row.strip_prefix("+ ")?.split_once(' ')?;
            map.sources.push(Source { file_name, class: rows.next()? });
            id.parse().ok().filter(|&id: &usize| id == map.sources.len())?;
        }
        for row in rows.take_while(|row| !row.starts_with('*')) {
            map.stretches.push(Stretch::parse(row).filter(|it| it.source < map.sources.len())?);
        }
        map.stretches.sort_by_key(|stretch| stretch.first);
        if is_copied_class(file) {
            let outermost = file.name.split(|&byte| byte == b'$').next();
            let is_caller = |it: &&Source| it.class.split('$').next().map(str::as_bytes) == outermost;
            map.caller_file = map.sources.iter().skip(1).find(is_caller).map(|source| source.file_name);
        }
        Some(map)
    }

    /// The internal names of the classes that code was copied from, and perhaps the class's own.
    pub fn classes(&self) -> impl Iterator<Item = &'a str> {
        self.sources.iter().map(|source| source.class)
    }

    pub(crate) fn caller_file(&self) -> Option<&'a str> {
        self.caller_file
    }

    pub(super) fn origin(&self, number: u16) -> Option<Origin<'a>> {
        let number = u32::from(number);
        let stretch = self.stretches[..self.stretches.partition_point(|it| it.first <= number)].last()?;
        let step = Some(number - stretch.first).filter(|&step| step < stretch.count)?;
        Some(Origin {
            source: self.sources[stretch.source],
            line: stretch.line.checked_add(step)?.try_into().ok()?,
            is_direct: stretch.source == 0 && stretch.line == stretch.first,
        })
    }
}

/// An object or lambda inside an inline function is compiled again for each call.
pub(crate) fn is_copied_class(file: &ClassFile) -> bool {
    file.name.windows(10).any(|part| part == b"$$inlined$")
}

impl Stretch {
    /// As in `10#2,6:55`.
    fn parse(row: &str) -> Option<Self> {
        let (input, first) = row.split_once(':')?;
        let (line, source) = input.split_once('#')?;
        let (source, count) = source.split_once(',').unwrap_or((source, "1"));
        Some(Self {
            first: first.parse().ok()?,
            count: count.parse().ok()?,
            source: source.parse::<usize>().ok()?.checked_sub(1)?,
            line: line.parse().ok()?,
        })
    }
}
