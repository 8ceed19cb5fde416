"""The methods that `WithAnalyses` loads on first use, as type checkers and editors see them.

No running program imports this, since it would load every family of analyses.
"""

from ordcorpus.fitting.command import fit
from ordcorpus.laws.grammar import grammar
from ordcorpus.laws.lengths import sentence_lengths, word_lengths
from ordcorpus.laws.menzerath import menzerath
from ordcorpus.laws.motif_attributes import motif_attributes
from ordcorpus.laws.motifs import motifs
from ordcorpus.laws.readability import arens, readability
from ordcorpus.laws.scripts import script_complexity, script_uncertainty
from ordcorpus.laws.sounds import graphemes, phonemes
from ordcorpus.laws.syllable_types import syllable_types
from ordcorpus.laws.utility import utility
from ordcorpus.laws.valency import valency
from ordcorpus.quality.accuracy import accuracy
from ordcorpus.quality.growth import growth
from ordcorpus.quality.report import quality
from ordcorpus.quality.vocabulary import spectrum, vocabulary
from ordcorpus.stylometry.authorship import authorship
from ordcorpus.stylometry.classify import classify
from ordcorpus.stylometry.exploring.commands import axes, contrast, dendrogram, explore
from ordcorpus.stylometry.features import features
from ordcorpus.stylometry.overlap import overlap
from ordcorpus.variation.phonosemantics import phonosemantics
from ordcorpus.variation.pseudowords import pseudowords
from ordcorpus.variation.senses import senses
from ordcorpus.variation.term_patterns import term_patterns
from ordcorpus.variation.terms import terms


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
