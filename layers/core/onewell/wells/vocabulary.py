"""Lists the words of well lists' headers, each under the one word that the catalogue's phrases use for it.

A line has that word, a colon, and its other spellings. Several words before the colon expand an abbreviation.
"""

_ENGLISH = """
well: wells wl wel
wellbore: wlb wellbr borehole bore hole wb drillhole boring
name: nm names nme
well number: wn
number: no num nbr nr numb nmbr numbr nos
id: ident identifier identification key guid
code: cd cde
abbreviation: abbr abbrev abrv
description: desc descr text txt literal
label: display format formatted fmt designation pretty
date: dt dte dates day
type: typ class classification category
purpose: use usage intent
current: curr cur crnt present
last: latest recent
former: formerly previous prev prior old hist historic historical
original: orig initial
alternative: alt alias aka other
operator: oper op opr optr operating operated opertr ogrid responsible resp
company: cmpny coy organization organisation party
licensee: permittee titleholder
status: stat sts stts
symbol: symb sym
condition: disposition
country: cntry ctry nation
state: st stusps province prov
county: cnty cty parish
field: fld oilfield gasfield accumulation
facility: fac
site: station
reported: rec recorded
lease: lse
township: twp twn twsp tship twpn
range: rng rge rngn
section: sec sect sctn secs second seconds
minutes: min mins minute
degrees: deg degs degree
decimal: dec des
decimal degrees: dd
latitude: lat
longitude: lon long lng
northing: nrthng
surface: surf sur sfc shl sh srf
surface latitude: slat
surface longitude: slon slong
bottom latitude: blat
bottom longitude: blon blong
head: wh wellhead collar
bottom: bh bhl btm bottm botm bot bttm toe bott endpoint terminus
top: tophole
location: loc locn position pos point
coordinate: coordinates coord coords
geometry: geom shape wkt geojson georeference
crs: projection epsg srid srs wkid
horizontal: geodetic horiz horz hor hz geographic
system: sys
depth: dep dpth dept deep
total: tot ttl
measured: meas ah
vertical: vert
total depth: td ftd
measured depth: md
total measured depth: tmd mtd
vertical depth: tvd vd
driller total depth: dtd
logger total depth: ltd
maximum: max deepest
drill: drilled drilling drlg drl drld
driller: drillers drlr
logger: loggers
elevation: elev elv elevtn elevn altitude height
ground: gl gr grd grnd gnd graded
level: asl amsl masl
kelly: kb rkb rt df bushing bush rotary table derrick floor
kelly elevation: kbe
ground elevation: gle
reference: ref
datum: dtm
final drill: fd
lateral: lateral
length: len lgth
spud: spudded spudding spd
construction: constructed
start: started commenced commence commencement began begin strt
entry: entered
end: ended finish finished ceased
completion: completed complete compl cmp cmpl
production: prod producing
first: 1st frst
plug: plugged plugging plg
abandon: abandoned abandonment aband abd abnd
plug abandon: pa
permit: permitted prmt pmt
licence: license lic licenced licensed
authorisation: authorization wa
target: objective
issue: issued grant granted
approval: approved appr
release: released rel
trajectory: slant profile configuration orientation deviation
direction: dir directional drctn
unit: units uom
regulatory: reg
sequence: seq
uwi: uwid cwi
decimal latitude: dlat
decimal longitude: dlon dlong
serial: uno eno kid
dash: dashes nodash nodashes dashed
digits: digit
bond: bonding
trajectory: config
subsea: ss msl nap tvdss
proposed: prop planned plan projected intended estimated est permitdepth expected scheduled anticipated forecast
address: addr street mailing mail zip zipcode postal postcode
"""
_ALONE = """
api uwi npdid nitg apd 10 12 14 x y easting heel basin play pad farm facility site owner holder mode unique common
short org assigned geologic on calculated title comp datum target formation rig full legal actual true base level
effective unformatted zone utm dms north south east west ns ew co proj reported property above sea reached geothermal
"""
_OTHER_SUBJECTS = """
ftp ltp kop lp tpi pbhl
year month time age count days water casing tubing packer perforation perf kickoff sample core log test pool reservoir
source method accuracy quality flag comment comments remarks note notes url link phone fax email contact city town
office agent contractor gatherer purchaser transporter service mineral inspector lessor lessee landowner client
logging cement parent child offset nearest related replaced gravity oil gas area region district block survey quarter
footage distance from to change changed update updated modified created received report expiry expiration application
confidential inspection violation compliance fee amount cost price volume rate pressure temperature interval minimum
mean average sum percent file order landing midpoint mid center centre centroid back pb suffix prefix part group
project platform reclass discovery injection uic land right rights work job frac stage record row object data error
old new reason result content notice due deadline reclamation tank pipeline surety insurer vendor supplier lab
laboratory plugger surveyor consultant buyer seller person workflow review qa qc qaqc tag asset
"""
"""Words that show a header to be about something else."""

_FOREIGN = """
well: pozo pozos poco pocos put bronn broenn puits
wellbore: boorgat boring bronnbane broennbane sondeo sondagem
name: nombre nome naam navn namn sigla nom
number: numero nro nummer
code: codigo cod kode
id: identificador
serial: cadastro
date: fecha fec data datum dato
type: tipo soort clasificacion
current: atual huidige huidig
former: anterior
operator: exploitant operador operadora operatoer operatr uitvoerder
company: empresa compania companhia selskap maatschappij
owner: eigenaar titular
status: statut situacao situacion estatus toestand
state: estado provincia provincie entidad uf
country: pais
basin: cuenca bacia bekken
field: gisement areayacimiento campo yacimiento veld felt
latitude: latitud breedtegraad breddegrad
longitude: longitud lengtegraad lengdegrad
surface: superficie conductor boca
bottom: fondo fundo
coordinate: coordenada coordenadas
depth: profondeur profundidad profundidade prof diepte dybde dyp
total: totalt totale
measured: medida desarrollada malt
vertical: vertikal vertikalt verticale
driller: sondador
elevation: cota elevacion hoogte
ground: terreno maaiveld altimetrica
kelly: mesa rotativa rotaria
drill: forage perforacion perfuracao boor bore
start: inicio begin
spud: borestart
end: fin termino eind slutt
completion: terminacion conclusao
abandon: abandono
trajectory: direcao trayectoria vorm
proposed: objetivo programada prevista
water: agua lamina vann
"""
"""Spanish, Portuguese, Dutch and Norwegian, without accents."""

_FILLERS = """
of the at and in or as de del do da du la van env di anp all most
official government gov gis simple detailed general value va bgs bgl
"""
FILLERS = frozenset(_FILLERS.split())
"""Words that do not change what a header means."""


def _spellings(table: str) -> dict[str, tuple[str, ...]]:
    lines = (line.split(": ") for line in table.strip().splitlines())
    return {spelling: tuple(meaning.split()) for meaning, spellings in lines for spelling in spellings.split()}


_english = _spellings(_ENGLISH)
ENGLISH = {
    **{word: (word,) for meaning in _english.values() for word in meaning},
    **{word: (word,) for word in f"{_ALONE} {_OTHER_SUBJECTS}".split()},
    **_english,
}
"""By spelling, the words that it stands for."""
FOREIGN = _spellings(_FOREIGN)
