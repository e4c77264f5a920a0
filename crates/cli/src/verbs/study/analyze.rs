//! `posewright study analyze`.

use std::path::{Path, PathBuf};

use posewright::Error;
use posewright_core::paths::has_extension;
use posewright_study::AnalysisOptions;

use crate::terminal::Terminal;

/// Screen the participants, and test who is called a child: shares, two-way ANOVA and Tukey's HSD
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  posewright study analyze viewers.db -o results.html --csv results/")]
pub struct Analyze {
    /// The study, which may still be running
    #[arg(value_name = "STUDY.db")]
    study: PathBuf,
    /// Write one self-contained page, with charts
    #[arg(short, long, value_name = "PAGE.html")]
    output: Option<PathBuf>,
    /// Write the answers and every table as CSV files in this folder
    #[arg(long, value_name = "FOLDER")]
    csv: Option<PathBuf>,
    /// The significance level of the screening and the tests [default: 0.05]
    #[arg(long, value_name = "LEVEL")]
    alpha: Option<f64>,
    /// Keep participants who tell children from adults no better than chance
    #[arg(long)]
    keep_at_chance: bool,
    /// Keep participants who did not answer every stimulus
    #[arg(long)]
    keep_unfinished: bool,
    /// Leave out the participants with these numbers
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    exclude: Vec<u32>,
    /// How to read typed actions: a CSV with the columns typed and taken_as, such as a corrected actions.csv
    #[arg(long, value_name = "FILE.csv")]
    synonyms: Option<PathBuf>,
}

impl Analyze {
    pub fn run(&self, terminal: &Terminal) -> Result<(), Error> {
        if let Some(page) = &self.output {
            if !has_extension(page, &["html"]) {
                return Err(Error::usage("end the page's name in .html; for tables, give --csv FOLDER").in_file(page));
            }
            posewright::internal::check_output(page, posewright::internal::OutputKind::Report)?;
        }
        let results = posewright_study::read_results(&self.study)?;
        let analysis = posewright_study::analyze(&results, &self.options()?)?;
        let inputs: Vec<&Path> = [&self.study].into_iter().chain(&self.synonyms).map(PathBuf::as_path).collect();
        if let Some(folder) = &self.csv {
            analysis.save_csv(folder, &inputs)?;
        }
        if let Some(page) = &self.output {
            analysis.save_page(&self.study.file_name().unwrap_or_default().to_string_lossy(), page, &inputs)?;
        }
        analysis.findings().iter().for_each(|line| terminal.answer(line));
        terminal.notes(&self.study, analysis.notes());
        Ok(())
    }

    fn options(&self) -> Result<AnalysisOptions, Error> {
        let mut options = AnalysisOptions::default();
        options.alpha = self.alpha.unwrap_or(options.alpha);
        (options.keep_at_chance, options.keep_unfinished) = (self.keep_at_chance, self.keep_unfinished);
        options.exclude = self.exclude.clone();
        options.synonyms = self.synonyms.as_ref().map(posewright_study::read_synonyms).transpose()?.unwrap_or_default();
        Ok(options)
    }
}
