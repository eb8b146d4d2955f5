"""The same two papers as RIS and as BibTeX, with the habits of several databases."""

RIS = """Provider: A library
Content: text/plain; charset="utf-8"

TY  - JOUR
AU  - Müller, Jörg
AU  - Dvořák, A.
T1  - Floods & DNA in
      the Straße
N2  - Up by 50% for α
rays.
KW  - flood
sea level
PY  - 2020
DA  - MAR 15
Y2  - 2024/01/01
JF  - Journal of Rivers
UK  - an odd tag
ER  -

2.
TY - CONF
TI - Storms
KW - flood; Korea, Republic of
Y1 - 2021/07//
ER -
"""
BIBTEX = r"""% Made by hand; write to nobody@example.org
@String{JOf = "Journal of"}
@string{rivers = jof # { Rivers}}
@comment{not an entry}
@preamble{"\newcommand{\a}{b}"}
@Article{van der Berg2020,
  Author = {M{\"u}ller, J\"org and Dvo\v{r}{\'a}k, A. and others},
  title = "Floods \& {DNA} in
           the \emph{Stra\ss e}",
% note = {left out},
  abstract = {Up by 50% for $\alpha$ rays.},
  keywords = {flood, sea level},
  Early Access Date = {DEC 2019},
  journal = RIVERS, year = 2020, month = mar # "~15",
  timestamp = {2024-01-01},}@inproceedings{,
  title = {Storms}, keywords = {flood; Korea, Republic of}, date = {2021-07}
}
"""
