"""The methods of Diaz and Metzler (2007), and cross-language LSI. docs/paper.md describes them."""
