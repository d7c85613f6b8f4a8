//! The `SourceDebugExtension` attribute (JSR 45), which tells where each line number comes from.

use ducat_classfile::ClassFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct MappedFile<'a> {
    pub name: &'a str,
    /// Kotlin gives the internal name of a class where the format has a path.
    pub class: &'a str,
}

/// `count` line numbers from `first` on stand for those of a file from `line` on.
struct Stretch {
    first: u32,
    count: u32,
    file: usize,
    line: u32,
}

pub(super) struct MappedLine<'a> {
    pub file: MappedFile<'a>,
    pub line: u16,
    /// Whether the number stands for itself, in the file that the class names as its source.
    pub is_direct: bool,
}

#[derive(Default)]
pub struct SourceMap<'a> {
    files: Vec<MappedFile<'a>>,
    /// Sorted by their first numbers.
    stretches: Vec<Stretch>,
    /// For a class that is itself a copy: the file of the call that it was made for.
    caller_file: Option<&'a str>,
}

impl<'a> SourceMap<'a> {
    /// A map that is malformed reads as absent.
    pub fn of(class: &ClassFile<'a>) -> Option<Self> {
        let text = str::from_utf8(class.attribute("SourceDebugExtension")?).ok()?;
        let mut rows = text.lines().skip_while(|&row| row != "*S Kotlin").skip(1);
        rows.next().filter(|&row| row == "*F")?;
        let mut map = Self::default();
        while let Some(row) = rows.next().filter(|&row| row != "*L") {
            let (id, name) = row.strip_prefix("+ ")?.split_once(' ')?;
            map.files.push(MappedFile { name, class: rows.next()? });
            if id.parse() != Ok(map.files.len()) {
                return None;
            }
        }
        for row in rows.take_while(|row| !row.starts_with('*')) {
            map.stretches.push(Stretch::parse(row).filter(|stretch| stretch.file < map.files.len())?);
        }
        map.stretches.sort_by_key(|stretch| stretch.first);
        if is_copied_class(class) {
            let outermost = class.name.split(|&byte| byte == b'$').next();
            let is_caller =
                |mapped: &&MappedFile| mapped.class.split('$').next().map(str::as_bytes) == outermost;
            map.caller_file = map.files.iter().skip(1).find(is_caller).map(|file| file.name);
        }
        Some(map)
    }

    /// The internal names of the classes that code was copied from, and perhaps the class's own.
    pub fn classes(&self) -> impl Iterator<Item = &'a str> {
        self.files.iter().map(|file| file.class)
    }

    /// For a class that is itself a copy: the classes of the caller's file whose code it has.
    pub(crate) fn caller_classes(&self) -> impl Iterator<Item = &'a str> {
        self.files.iter().skip(1).filter(|file| Some(file.name) == self.caller_file).map(|file| file.class)
    }

    pub(crate) fn caller_file(&self) -> Option<&'a str> {
        self.caller_file
    }

    /// Whether a line number stands for code of an inline function.
    pub fn is_copied(&self, number: u16) -> bool {
        self.look_up(number).is_some_and(|mapped| !mapped.is_direct)
    }

    pub(super) fn look_up(&self, number: u16) -> Option<MappedLine<'a>> {
        let number = u32::from(number);
        let stretch =
            self.stretches[..self.stretches.partition_point(|stretch| stretch.first <= number)].last()?;
        let step = Some(number - stretch.first).filter(|&step| step < stretch.count)?;
        Some(MappedLine {
            file: self.files[stretch.file],
            line: stretch.line.checked_add(step)?.try_into().ok()?,
            is_direct: stretch.file == 0 && stretch.line == stretch.first,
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
        let (line, file) = input.split_once('#')?;
        let (file, count) = file.split_once(',').unwrap_or((file, "1"));
        Some(Self {
            first: first.parse().ok()?,
            count: count.parse().ok()?,
            file: file.parse::<usize>().ok()?.checked_sub(1)?,
            line: line.parse().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_maps_its_numbers_and_no_others() {
        let files = ["Own", "Other"].map(|name| MappedFile { name, class: name }).into();
        let stretches = ["1#1,9:1", "20#2,2:10", "7#2:12"].map(|row| Stretch::parse(row).unwrap()).into();
        let map = SourceMap { files, stretches, caller_file: None };
        for (number, expected) in [
            (0, None),
            (9, Some(("Own", 9, true))),
            (11, Some(("Other", 21, false))),
            (12, Some(("Other", 7, false))),
            (13, None),
        ] {
            let found = map.look_up(number).map(|mapped| (mapped.file.name, mapped.line, mapped.is_direct));
            assert_eq!(found, expected, "{number}");
        }
    }
}
