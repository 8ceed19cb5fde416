# The site's settings. `make docs` builds it, after adding the generated references to the pages.
site_name: ordcorpus manual
use_directory_urls: false
extra_css: [manual.css]
extra:
  generator: false

theme:
  # A web font would be fetched from another host.
  font: false
  logo: icon.svg
  favicon: icon.svg
  features: [content.code.copy, navigation.footer, navigation.top, search.highlight, toc.follow]
  palette:
    - media: "(prefers-color-scheme)"
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

# Few, because the pages are full of the signs that others take for markup, such as ^, ~, $ and {}.
markdown_extensions:
  - def_list
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight
  - pymdownx.superfences

nav:
  - Home: index.md
  - Get started:
      - Concepts: concepts.md
      - Check annotation: annotator.md
      - From a question to a table: linguist.md
      - From glosses to examples: field-linguist.md
      - Study a conversation: conversation.md
      - From a corpus to a dataset: modeller.md
      - From aligned phones to a vowel plot: phonetician.md
      - The workbench: workbench.md
  - Build a corpus:
      - Importing: importing.md
      - ELAN, Praat and ORD: speech.md
      - EXMARaLDA, TEI, FLEx and Toolbox: transcripts.md
      - CHAT, subtitles and Whisper: chat-subtitles.md
      - Recordings: recordings.md
      - Text: text.md
      - Word, PDF, e-books and TEI: documents.md
      - Tables, and data in Python: tables.md
      - Japanese, Chinese and Thai: japanese.md
      - Lemmas and word classes: tagging.md
      - Morphemes: morphemes.md
      - Metadata: metadata.md
      - Corrections and history: history.md
  - Check it:
      - Annotations and agreement: checks.md
      - Text quality: quality.md
  - Search and count:
      - Queries: queries.md
      - Tiers and time: tiers.md
      - Excerpts and examples: examples.md
      - Frequencies and collocates: statistics.md
      - Syntax and constructions: syntax.md
      - Coding lines: codes.md
      - The collocation dictionary: dictionary.md
      - Taking turns: transitions.md
      - Saved studies: studies.md
      - How things are counted: methods.md
  - Measure and model:
      - Acoustics: acoustics.md
      - Vocabulary: vocabulary.md
      - Quantitative laws: laws.md
      - Fitting: fitting.md
      - Stylometry: stylometry.md
      - Exploring texts: exploring.md
      - Senses, change and sounds: variation.md
  - Save and export:
      - Results and plots: results.md
      - Transcripts and clips: export.md
      - Converting and editing files: converting.md
      - Datasets: datasets.md
      - Anonymising: anonymising.md
  - Serve and scale:
      - The service and its API: service.md
      - Scale: scale.md
      - Performance: performance.md
  - Reference:
      - Glossary: glossary.md
      - Using commands: commands.md
      - Command reference: command-reference.md
      - Python reference: python-reference.md
      - The database: schema.md
      - Limits: limits.md
  - Contribute:
      - Contributor's guide: contributing.md
      - A new format: new-format.md
      - A new annotator: new-annotator.md
      - A new analysis: new-analysis.md
      - Architecture: architecture.md
