"""The methods that `WithAnalyses` loads on first use, as type checkers and editors see them.

No running program imports this, since it would load every family of analyses.
"""

from ordcorpus.analyses.fitting.command import fit
from ordcorpus.analyses.laws.grammar import grammar
from ordcorpus.analyses.laws.lengths import sentence_lengths, word_lengths
from ordcorpus.analyses.laws.menzerath import menzerath
from ordcorpus.analyses.laws.motif_attributes import motif_attributes
from ordcorpus.analyses.laws.motifs import motifs
from ordcorpus.analyses.laws.readability import arens, readability
from ordcorpus.analyses.laws.scripts import script_complexity, script_uncertainty
from ordcorpus.analyses.laws.sounds import graphemes, phonemes
from ordcorpus.analyses.laws.syllable_types import syllable_types
from ordcorpus.analyses.laws.utility import utility
from ordcorpus.analyses.laws.valency import valency
from ordcorpus.analyses.lexical.growth import growth
from ordcorpus.analyses.lexical.vocabulary import spectrum, vocabulary
from ordcorpus.analyses.quality.accuracy import accuracy
from ordcorpus.analyses.quality.report import quality
from ordcorpus.analyses.stylometry.classify.authorship import authorship
from ordcorpus.analyses.stylometry.classify.command import classify
from ordcorpus.analyses.stylometry.explore.commands import axes, contrast, dendrogram, explore
from ordcorpus.analyses.stylometry.features.command import features
from ordcorpus.analyses.stylometry.overlap import overlap
from ordcorpus.analyses.variation.phonosemantics import phonosemantics
from ordcorpus.analyses.variation.pseudowords import pseudowords
from ordcorpus.analyses.variation.senses import senses
from ordcorpus.analyses.variation.term_patterns import term_patterns
from ordcorpus.analyses.variation.terms import terms


class HitsMethods:
    arens = arens
    grammar = grammar
    graphemes = graphemes
    growth = growth
    menzerath = menzerath
    motif_attributes = motif_attributes
    motifs = motifs
    phonemes = phonemes
    readability = readability
    sentence_lengths = sentence_lengths
    spectrum = spectrum
    syllable_types = syllable_types
    utility = utility
    valency = valency
    vocabulary = vocabulary
    word_lengths = word_lengths


class CorpusMethods(HitsMethods):
    accuracy = accuracy
    authorship = authorship
    axes = axes
    classify = classify
    contrast = contrast
    dendrogram = dendrogram
    explore = explore
    features = features
    overlap = overlap
    phonosemantics = phonosemantics
    quality = quality
    senses = senses
    term_patterns = term_patterns
    terms = terms


class ResultMethods:
    axes = axes
    classify = classify
    contrast = contrast
    dendrogram = dendrogram
    explore = explore
    fit = fit
    growth = growth
    phonosemantics = phonosemantics
    pseudowords = pseudowords
    readability = readability
    script_complexity = script_complexity
    script_uncertainty = script_uncertainty
    senses = senses
    spectrum = spectrum
    utility = utility
    valency = valency
    vocabulary = vocabulary
