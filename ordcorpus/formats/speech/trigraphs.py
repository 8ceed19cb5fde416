"""Praat's way to type a sign that the keyboard lacks: a backslash and two characters.

Praat shows the sign, and saves what was typed. The signs here are those that its command
"Convert to Unicode" gives.
"""

import re

# Each item is the two characters, and then their sign.
_ITEMS = """
    'a' [f[ bs\\ ]f] un_ |f| !d¡ c/¢ Lp£ cu¤ Y=¥ SS§ co© a_ª <<« no¬ -h\u00ad re® dg° +-±
    ||¶ .c· o_º >>» ?d¿ A`À A'Á A^Â A~Ã A"Ä AoÅ AeÆ C,Ç E`È E'É E^Ê E"Ë I`Ì I'Í I^Î I"Ï N~Ñ
    O`Ò O'Ó O^Ô O~Õ O"Ö xx× O/Ø U`Ù U'Ú U^Û U"Ü Y'Ý ThÞ ssß a`à a'á a^â a~ã a"ä aoå aeæ c,ç
    e`è e'é e^ê e"ë i`ì i'í i^î i"ï dhð n~ñ o`ò o'ó o^ô o~õ o"ö :-÷ o/ø u`ù u'ú u^û u"ü y'ý
    thþ y"ÿ A;Ą a;ą C'Ć c'ć C<Č c<č D<Ď d<ď D-Đ d-đ E;Ę e;ę E<Ě e<ě h-ħ L/Ł l/ł N'Ń n'ń N<Ň
    n<ň ngŋ O:Ő o:ő oeœ R<Ř r<ř S'Ś s'ś S<Š s<š T<Ť t<ť UoŮ uoů U:Ű u:ű Y"Ÿ Z'Ź z'ź Z!Ż z!ż
    Z<Ž z<ž fdƒ |1ǀ |2ǁ |-ǂ G<Ǧ g<ǧ atɐ asɑ abɒ ayɒ b^ɓ ctɔ ccɕ d.ɖ d^ɗ e-ɘ swə srɚ efɛ erɜ
    kbɞ j-ɟ g^ɠ gsɡ gcɢ gfɣ rhɤ htɥ h^ɦ hjɧ i-ɨ icɪ l~ɫ l-ɬ l.ɭ lzɮ mtɯ mlɰ mjɱ njɲ n.ɳ ncɴ
    o-ɵ Oeɶ ffɸ rtɹ rlɺ r.ɻ f.ɽ fhɾ idɿ rcʀ riʁ s.ʂ shʃ j^ʄ irʅ t.ʈ u-ʉ hsʊ vsʋ vtʌ wtʍ ytʎ
    ycʏ z.ʐ zcʑ zhʒ ?gʔ 9eʕ O.ʘ bcʙ G^ʛ hcʜ jcʝ lcʟ ?-ʡ 9-ʢ tsʦ tSʧ ^hʰ ^Hʱ ^jʲ ^wʷ ^yʸ apʼ
    ^?ˀ ^9ˁ '1ˈ '2ˌ :fː .fˑ hr˞ ^gˠ ^lˡ ^sˢ ^xˣ `^\u0300 '^\u0301 ^^\u0302 ~^\u0303 -^\u0304
    N^\u0306 :^\u0308 0^\u030a v^\u030c T(\u0318 T)\u0319 cn\u031a cv\u031c T^\u031d
    Tv\u031e +v\u031f -v\u0320 :v\u0324 0v\u0325 |v\u0329 Nv\u032a nv\u032f ~v\u0330
    ~<\u0334 3v\u0339 Uv\u033a Dv\u033b li\u0361 AlΑ BeΒ GaΓ DeΔ EpΕ ZeΖ EtΗ TeΘ IoΙ KaΚ LaΛ
    MuΜ NuΝ XiΞ OnΟ PiΠ RoΡ SiΣ TaΤ UpΥ FiΦ CiΧ PsΨ OmΩ alα beβ bfβ gaγ deδ epε zeζ etη teθ
    tfθ ioι kaκ laλ muμ nuν xiξ onο piπ roρ s2ς siσ taτ upυ fiφ cfχ ciχ psψ omω t2ϑ f2ϕ o2ϖ
    hI\u05b4 cE\u05b5 sE\u05b6 pA\u05b7 qA\u05b8 hO\u05b9 qU\u05bb dq\u05bc ?+\u05d0
    B+\u05d1 G+\u05d2 D+\u05d3 H+\u05d4 V+\u05d5 Z+\u05d6 X+\u05d7 Y+\u05d8 J+\u05d9
    K%\u05da K+\u05db L+\u05dc M%\u05dd M+\u05de N%\u05df N+\u05e0 S+\u05e1 9+\u05e2
    P%\u05e3 P+\u05e4 C%\u05e5 C+\u05e6 Q+\u05e7 R+\u05e8 W+\u05e9 T+\u05ea ^mᵐ ^Nᵑ ^Mᵚ ^fᶠ
    ^Yᶣ ^Gᶭ --– "l“ "r” bu• 'p′ "p″ _u‿ ^nⁿ eu€ TM™ tm™ <-← ^|↑ ->→ _|↓ <>↔ <=⇐ ^#⇑ =>⇒ _#⇓
    eq⇔ At∀ dd∂ Er∃ O|∅ e=∈ su∑ -m− /d∕ Vr√ oc∝ oo∞ an∧ or∨ ni∩ uu∪ in∫ .3∴ =~≅ ~~≈ =/≠ =3≡
    <_≤ >_≥ c=⊂ o+⊕ ox⊗ Tt⊥ ..⋯ pf☞ sp♠ cl♣ he♥ di♦ f5❀ FIﬁ FLﬂ sU\ufb35 vO\ufb4b
"""
# These would otherwise set a style, such as italics.
_SIGNS = {item[:2]: item[2:] for item in _ITEMS.split()} | {f"{sign} ": sign for sign in "%#^_"}
_TRIGRAPH = re.compile(r"\\([^\\]{2})")


def without_trigraphs(label: str) -> str:
    r"""A label as Praat shows it.

    >>> without_trigraphs(r"caf\e' \shi\:fp, so\ what")
    'café ʃiːp, so\\ what'
    """
    return _TRIGRAPH.sub(lambda typed: _SIGNS.get(typed[1], typed[0]), label)
