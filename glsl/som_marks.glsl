// Which rows of a batch each unit won: a bit for each row, and before those a bit for each of their words that is not 0.
// Setting bits gives the same result in any order, which adding floats does not.
#define MARK_LAYOUT uint firstGroup, rowCount, units

#define MARK_WORDS ((rowCount + 31) / 32)
#define SUMMARY_WORDS ((MARK_WORDS + 31) / 32)
#define SUMMARY(unit, word) marks[(word) * units + (unit)]
#define MARKS(unit, word) marks[(SUMMARY_WORDS + (word)) * units + (unit)]
