"""Translation memories, searched where they are stored. Only matches travel, with their segments.

with TranslationMemory("client.tmx") as memory:
    matches = memory.find_matches(segment)
    differences = find_differences(matches[0].source, segment.source, segment.source_lang)
    results = MemoryEngine(scorer, memory).score(segments)
"""

from segscore.memory.differences import Difference, find_differences
from segscore.memory.engine import MemoryEngine
from segscore.memory.translation_memory import TranslationMemory
from segscore.segments import MemoryMatch

__all__ = ["Difference", "MemoryEngine", "MemoryMatch", "TranslationMemory", "find_differences"]
