//! The SQLite cache of runs and candidates. Each change is one transaction, and is on disk when its call returns.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::feedback::FeedbackDirectory;
use super::migration;
use crate::files::{STORE_FOLDER, store_folder};
use crate::{Problem, Result};

const FILE_NAME: &str = "tinker.db";
const FORMAT: i64 = 2;
/// How long to wait for another program that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);
const UNWRITABLE_HELP: &str = "make the project's folder writable, or copy the project elsewhere";

pub(super) struct Cache {
    connection: Connection,
    /// `None` for a cache in memory.
    project_directory: Option<PathBuf>,
    /// Of the file that `connection` has open.
    file_id: Option<u64>,
    /// Why it can only be read.
    pub write_problem: Option<Problem>,
    /// How often the file has been replaced since it was opened.
    pub generation: i64,
}

enum OpenFailure {
    Damaged,
    Unwritable(Problem),
    Fatal(Problem),
}

fn get_path(project_directory: &Path) -> PathBuf {
    project_directory.join(STORE_FOLDER).join(FILE_NAME)
}

/// `None` if there is no such file. Only on Unix can another take the path of one that is open.
fn read_file_id(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    cfg_select! {
        unix => Some(std::os::unix::fs::MetadataExt::ino(&metadata)),
        _ => metadata.is_file().then_some(0),
    }
}

pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, InvalidColumnType};
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        || matches!(error, FromSqlConversionFailure(..) | InvalidColumnType(..))
}

fn describe_error(path: &Path, error: &rusqlite::Error) -> Problem {
    let help = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "check that the disk has free space; what was saved before is intact"
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => UNWRITABLE_HELP,
        Some(ErrorCode::DatabaseBusy) => "another program is holding it: try again",
        _ => return Problem::io("read", path, error).help("try again. It holds only runs, and is rebuilt if damaged"),
    };
    Problem::io("write to", path, error).help(help)
}

fn read_format(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn check_format(format: i64) -> Result<i64> {
    if format > FORMAT {
        let message =
            format!("{STORE_FOLDER}/{FILE_NAME} has format {format}, and this version of Tinker reads format {FORMAT}");
        return Err(Problem::new(message).help("open it with a newer Tinker; nothing has been changed"));
    }
    Ok(format)
}

fn enable_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    // SQLite does not wait for a lock on this one, and two programs may open a new store at once.
    let start_time = Instant::now();
    while let Err(error) = connection.pragma_update(None, "journal_mode", "wal") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || start_time.elapsed() > BUSY_TIMEOUT {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    connection.pragma_update(None, "synchronous", "full")
}

/// Creates the tables, or changes those of format 1, unless another program just has.
fn upgrade_schema(connection: &Connection) -> rusqlite::Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    match read_format(connection)? {
        0 => connection.execute_batch(include_str!("schema.sql"))?,
        1 => connection.execute_batch(migration::FROM_FORMAT_1)?,
        _ => return Ok(()),
    }
    connection.pragma_update(None, "user_version", FORMAT)?;
    transaction.commit()
}

fn connect_writable(project_directory: &Path, feedback: &FeedbackDirectory) -> Result<Connection, OpenFailure> {
    let path = get_path(project_directory);
    store_folder(project_directory).map_err(|error| {
        OpenFailure::Unwritable(
            Problem::io("write to", &project_directory.join(STORE_FOLDER), &error).help(UNWRITABLE_HELP),
        )
    })?;
    let classify = |error: rusqlite::Error| match error.sqlite_error_code() {
        _ if is_damage(&error) => OpenFailure::Damaged,
        Some(ErrorCode::DatabaseBusy) => OpenFailure::Fatal(describe_error(&path, &error)),
        _ => OpenFailure::Unwritable(describe_error(&path, &error)),
    };
    let connection = Connection::open(&path).map_err(classify)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(classify)?;
    let format = check_format(read_format(&connection).map_err(classify)?).map_err(OpenFailure::Fatal)?;
    enable_write_ahead_log(&connection).map_err(classify)?;
    if format == 1 {
        let rows = migration::read_feedback(&connection);
        rows.save(feedback).map_err(OpenFailure::Unwritable)?;
        // Its tables are dropped only if every row of them is now a file.
        rows.error.map_or(Ok(()), |error| Err(classify(error)))?;
    }
    if format < FORMAT {
        upgrade_schema(&connection).map_err(classify)?;
    }
    Ok(connection)
}

/// It needs no free space. Where it cannot make the write-ahead log's index, it reads the main file alone.
fn connect_read_only(path: &Path) -> Option<Connection> {
    let escaped = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    ["mode=ro", "immutable=1"].into_iter().find_map(|option| {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(format!("file:{escaped}?{option}"), flags).ok()?;
        // With this, SQLite reads the pages that are left in a truncated file.
        connection.pragma_update(None, "writable_schema", true).ok()?;
        read_format(&connection).is_ok_and(|format| format > 0).then_some(connection)
    })
}

fn connect_in_memory() -> Result<Connection> {
    let connect =
        || Connection::open_in_memory().and_then(|connection| upgrade_schema(&connection).map(|()| connection));
    connect().map_err(|error| describe_error(Path::new(FILE_NAME), &error))
}

/// Saves any feedback of format 1 that can still be read, and renames the file. It must not be open.
fn set_aside(project_directory: &Path, feedback: &FeedbackDirectory) -> Result<()> {
    let path = get_path(project_directory);
    if let Some(connection) = connect_read_only(&path) {
        migration::read_feedback(&connection).save(feedback)?;
    }
    let new_name = format!("damaged-{}.db", jiff::Timestamp::now().as_millisecond());
    for suffix in ["-wal", "-shm", ""] {
        let old_path = path.with_file_name(format!("{FILE_NAME}{suffix}"));
        match std::fs::rename(&old_path, path.with_file_name(format!("{new_name}{suffix}"))) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                return Err(Problem::io("set aside the damaged", &old_path, &error).help(UNWRITABLE_HELP));
            }
            _ => {}
        }
    }
    Ok(())
}

impl Cache {
    pub fn create_in_memory() -> Result<Self> {
        let connection = connect_in_memory()?;
        Ok(Self { connection, project_directory: None, file_id: None, write_problem: None, generation: 0 })
    }

    /// A damaged file is set aside, and one that cannot be written is opened for reading.
    ///
    /// # Errors
    /// If the file is of a newer format, or another program keeps it locked.
    pub fn open(project_directory: &Path, feedback: &FeedbackDirectory) -> Result<Self> {
        let connected = match connect_writable(project_directory, feedback) {
            Err(OpenFailure::Damaged) => set_aside(project_directory, feedback)
                .map_err(OpenFailure::Unwritable)
                .and_then(|()| connect_writable(project_directory, feedback)),
            connected => connected,
        };
        let path = get_path(project_directory);
        let (connection, write_problem) = match connected {
            Ok(connection) => (connection, None),
            Err(OpenFailure::Fatal(problem)) => return Err(problem),
            Err(OpenFailure::Damaged) => return Err(Problem::io("create", &path, &"it is damaged at once")),
            Err(OpenFailure::Unwritable(problem)) => {
                let connection = connect_read_only(&path).map_or_else(connect_in_memory, Ok)?;
                check_format(read_format(&connection).unwrap_or_default())?;
                (connection, Some(problem))
            }
        };
        let project_directory = Some(project_directory.to_owned());
        Ok(Self { connection, project_directory, file_id: read_file_id(&path), write_problem, generation: 0 })
    }

    /// The directory for lock files. `None` for a cache in memory.
    pub fn get_directory(&self) -> Option<PathBuf> {
        self.project_directory.as_ref().map(|directory| directory.join(STORE_FOLDER))
    }

    fn describe_error(&self, error: &rusqlite::Error) -> Problem {
        describe_error(&self.get_directory().unwrap_or_default().join(FILE_NAME), error)
    }

    /// Opens whatever is at its path now, after setting that aside if it `is_damaged`.
    fn reopen(&mut self, is_damaged: bool) -> Result<()> {
        let Some(directory) = self.project_directory.clone().filter(|_| self.write_problem.is_none()) else {
            return Ok(());
        };
        let feedback = FeedbackDirectory::new(Some(&directory));
        self.connection = connect_in_memory()?;
        // If this fails, the next call tries again.
        self.file_id = Some(u64::MAX);
        if is_damaged {
            set_aside(&directory, &feedback)?;
        } else if !directory.is_dir() {
            return Err(Problem::new(format!("{} has been moved or deleted", directory.display())));
        }
        *self = Self { generation: self.generation + 1, ..Self::open(&directory, &feedback)? };
        Ok(())
    }

    /// A file that has been deleted would take writes that nobody could read.
    fn reopen_if_deleted(&mut self) -> Result<()> {
        match &self.project_directory {
            Some(directory) if read_file_id(&get_path(directory)) != self.file_id => self.reopen(false),
            _ => Ok(()),
        }
    }

    /// Rebuilds it if any page is damaged. This reads the whole file.
    pub fn repair(&mut self) -> Result<()> {
        let verdict: String = self.read(|db| db.pragma_query_value(None, "quick_check", |row| row.get(0)))?;
        if verdict == "ok" { Ok(()) } else { self.reopen(true) }
    }

    pub fn read<T>(&mut self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.reopen_if_deleted()?;
        let mut result = query(&self.connection);
        if result.as_ref().is_err_and(is_damage) {
            match self.write_problem {
                Some(_) => self.connection = connect_in_memory()?,
                None => self.reopen(true)?,
            }
            result = query(&self.connection);
        }
        result.map_err(|error| self.describe_error(&error))
    }

    /// All of `change` takes effect, or none of it.
    pub fn write<T>(&mut self, change: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.reopen_if_deleted()?;
        self.write_problem.clone().map_or(Ok(()), Err)?;
        self.read(|db| {
            let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }
}

/// A value in a JSON column.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        let text =
            serde_json::to_string(&self.0).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        slot.assign_transient_text(text)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}

pub(super) fn get_json<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// Every row of a query.
pub(super) fn query_all<T>(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(params, read)?.collect()
}
