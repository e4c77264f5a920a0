//! Writing the page and the CSV files.

use std::fs;
use std::path::Path;

use posewright::Error;

use super::Analysis;

impl Analysis<'_> {
    /// Writes [`Self::page`]. It refuses to replace any of `inputs`.
    pub fn save_page(&self, title: &str, path: &Path, inputs: &[&Path]) -> Result<(), Error> {
        check_not_input(path, inputs)?;
        write(path, &self.page(title))
    }

    /// Writes [`Self::csv_files`] into `folder`, which is made if need be. It refuses to replace any of `inputs`.
    pub fn save_csv(&self, folder: &Path, inputs: &[&Path]) -> Result<(), Error> {
        let files = self.csv_files();
        files.iter().try_for_each(|(name, _)| check_not_input(&folder.join(name), inputs))?;
        fs::create_dir_all(folder).map_err(|error| {
            Error::input(format!("the folder for the tables cannot be made: {error}")).in_file(folder)
        })?;
        files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))
    }
}

fn check_not_input(path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    match fs::canonicalize(path) {
        Ok(real) if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == real)) => {
            Err(Error::input("this is an input and would be replaced; rename it, or write elsewhere").in_file(path))
        }
        _ => Ok(()),
    }
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    posewright::internal::write_whole(path, |out| out.write_all(text.as_bytes()))
}
