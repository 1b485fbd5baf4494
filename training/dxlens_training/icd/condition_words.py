"""Tells the Index's clinical terms from those that are made of everyday words.

"Abscess, ear" is a diagnosis wherever a note says it. "Broken, arches" and "Dry, mouth" are
diagnoses only where an author lists them as such.
"""

import re
from functools import cache

from dxlens.terminology.words import Words

_ENDING = re.compile(
    r"..(?:itis|itides|[oay]s[ie]s|oma|omas|omata|pathy|rrhea|rrhage|rrhexis|cele|megaly|plexy"
    r"|trophy|dactyly|cephal(?:y|us)|schisis|paresis|spasm|derma|thorax|ptysis|emesis|pnea|lith"
    r"|ism|ismus|ia|edema|algia|opsy|salpinx|phthalmos|lepsy|pagus|pareunia)$"
)
# Words with such an ending that name a body part, a germ, a treatment or something ordinary.
_NOT_CONDITIONS = frozenset(
    """
    anesthesia analgesia anastomosis arthrodesis bacteria biopsy autopsy criteria diagnosis
    dialysis hemodialysis analysis urinalysis lysis prosthesis prognosis symphysis epiphysis
    diaphysis metaphysis apophysis hypophysis aponeurosis basis emphasis hemostasis stoma stomas
    fascia genitalia labia tibia media ganglia cilia adventitia intermedia mechanism metabolism
    organism microorganism chlamydia klebsiella escherichia listeria yersinia serratia neisseria
    rickettsia borrelia giardia nocardia phalangia mitosis peristalsis dermis lordosis
    fibrinolysis hypochondria hyperemia
    """.split()  # noqa: SIM905
)
_NOUNS = frozenset(
    """
    abrasion abscess achalasia acne adhesion adhesions allergy amputation aneurysm angina anomaly
    anthrax asthma avulsion bite blindness blister bubo burn calcification calculus cancer
    carbuncle caries cataract chancre cholera chorea cirrhosis coarctation colic coma concussion
    contracture contusion convulsion convulsions corrosion cramp cramps croup cyst cysts deafness
    defect deficiency deformity degeneration dehiscence delirium diabetes dislocation disease
    disorder dissection diverticulum dysentery dysfunction eczema effusion embolism embolus
    emphysema empyema encephalocele entropion ectropion erosion eruption erythema failure fever
    fissure fistula fracture frostbite furuncle gangrene goiter gout gumma headache hemorrhoids
    hernia herniation herpes hydrops hypertension hypotension icterus ileus impaction impetigo
    impingement incontinence infarct infarction infection infestation inflammation influenza
    injury insufficiency intolerance intoxication intussusception jaundice laceration leprosy lichen
    lupus malabsorption malformation malnutrition migraine mumps myoclonus nevus nystagmus obesity
    obstruction occlusion osteophyte pain palsy pemphigoid pemphigus perforation plague pleurisy
    poisoning polyp polyps prolapse prurigo pruritus purpura rash regurgitation rickets ringworm
    rupture seizure seizures sepsis shock sickness sprain stenosis strain strangulation stricture
    stroke subluxation syncope syndrome syphilis tabes talipes tear tetany thrombus tinea torsion
    torticollis tremor trisomy tumor typhoid typhus ulcer ulceration varices varix verruca vertigo
    volvulus vomiting wart warts wound yaws
    """.split()  # noqa: SIM905
)


def names_a_condition(words: Words) -> bool:
    return any(map(_is_condition, words))


@cache
def _is_condition(word: str) -> bool:
    return word in _NOUNS or (word not in _NOT_CONDITIONS and bool(_ENDING.search(word)))
