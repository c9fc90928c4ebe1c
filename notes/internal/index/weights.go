package index

var (
	saturation       float32 = 1.2
	lengthWeight     float32 = 0.75
	titleWeight      float32 = 0.4
	headingWeight    float32 = 0.1
	folderWeight     float32 = 0.2
	presenceWeight   float32 = 0
	inflectionWeight float32 = 0.8
	compoundWeight   float32 = 0.5
	guessWeight      float32 = 0.5
	partWeight       float32 = 0.3
	charWeight       float32 = 0.5
	pairWeight       float32 = 0.7
	phraseWeight     float32 = 0.5
	subjectWords     float32 = 2
	idfPower         float32 = 1
	sentenceWeight   float32 = 0.3
	sentenceWords    float32 = 20
	passageWeight    float32 = 0.3
	passageWords     float32 = 80
	repeatWeight     float32 = 0.2
	neighbourWeight  float32 = 0.2
	neighbourReach   float32 = 3
	neighbourSlack   float32 = 0
	neighbourSat     float32 = 0.5
	titleShareWeight float32 = 0.2
)
