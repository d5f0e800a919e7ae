"""An app whose admin uses every way that Django has to hide or to guard something."""
