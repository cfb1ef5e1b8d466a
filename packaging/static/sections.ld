/* Swift's private functions have no symbols by which to order them. They are small, so they go together. */
SECTIONS {
  .text.private : { *(.text..L*) }
} INSERT BEFORE .text;
