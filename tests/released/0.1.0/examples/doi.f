C     A Fortran 77 host on Doi's arrays and gamma matrices. It holds its
C     own plain Dslash against Quarkline's, then checks a solve with it.
      PROGRAM DOI
      IMPLICIT NONE
      INCLUDE 'quarkline.inc'
      INTEGER NX, NY, NZ, NT, NV
      PARAMETER (NX = 4, NY = 6, NZ = 2, NT = 8, NV = NX*NY*NZ*NT)
      COMPLEX*16 U(3,3,NX,NY,NZ,NT,4), B(3,4,NX,NY,NZ,NT)
      COMPLEX*16 X(3,4,NX,NY,NZ,NT), Y(3,4,NX,NY,NZ,NT)
      DOUBLE PRECISION KAPPA, DIFF, DIST
      INTEGER*8 LAT, LAYOUT, GAUGE, OP, SOLVER
      INTEGER DIMS(4), IERR
      SAVE U, B, X, Y
      DATA DIMS /NX, NY, NZ, NT/, KAPPA /0.11D0/

      CALL FILL(U, 36*NV, 0.4D0)
      CALL FILL(B, 12*NV, 1.0D0)

      CALL QL_LATTICE_CREATE(LAT, DIMS, ' ', IERR)
      CALL CHECK(IERR)
      CALL QL_LAYOUT_CREATE(LAYOUT, LAT, 'preset=doi', IERR)
      CALL CHECK(IERR)
      CALL QL_GAUGE_CREATE(GAUGE, LAT, ' ', IERR)
      CALL CHECK(IERR)
      CALL QL_GAUGE_IMPORT(GAUGE, LAYOUT, U, IERR)
      CALL CHECK(IERR)
      CALL QL_OPERATOR_CREATE(OP, GAUGE,
     &     'action=wilson boundary=1,1,1,1', IERR)
      CALL CHECK(IERR)
      CALL QL_OPERATOR_SET(OP, 'kappa', KAPPA, IERR)
      CALL CHECK(IERR)

C     If the two operators differed, the error would say why.
      CALL DSLASH(Y, B, U, KAPPA, DIMS, NV)
      CALL QL_OPERATOR_CHECK(OP, QL_M, LAYOUT, Y, B, DIFF, IERR)
      CALL CHECK(IERR)
      WRITE (*, '(A, 1PE8.1)') 'the operators differ by', DIFF

      CALL QL_SOLVER_CREATE(SOLVER, OP, 'tolerance=1d-12', IERR)
      CALL CHECK(IERR)
      CALL QL_SOLVE(SOLVER, LAYOUT, 1, X, B, IERR)
      CALL CHECK(IERR)
      CALL DSLASH(Y, X, U, KAPPA, DIMS, NV)
      DIFF = DIST(Y, B, 12*NV)
      WRITE (*, '(A, 1PE8.1)') 'our own residual is', DIFF
      IF (.NOT. DIFF .LE. 1.01D-12) STOP 1

      CALL QL_SOLVER_DESTROY(SOLVER)
      CALL QL_OPERATOR_DESTROY(OP)
      CALL QL_GAUGE_DESTROY(GAUGE)
      CALL QL_LAYOUT_DESTROY(LAYOUT)
      CALL QL_LATTICE_DESTROY(LAT)
      END

      SUBROUTINE CHECK(IERR)
      IMPLICIT NONE
      INTEGER IERR
      CHARACTER*400 TEXT
      IF (IERR .EQ. 0) RETURN
      CALL QL_LAST_ERROR(TEXT)
      WRITE (*, '(A)') TEXT
      STOP 1
      END

C     Y = X - KAPPA H X, periodic on every axis.
      SUBROUTINE DSLASH(Y, X, U, KAPPA, DIMS, NV)
      IMPLICIT NONE
      INTEGER DIMS(4), NV
      COMPLEX*16 Y(3,4,NV), X(3,4,NV), U(3,3,NV,4), G(4,4), FWD, BWD
      DOUBLE PRECISION KAPPA
      INTEGER COL(4,4), N, MU, STEP, HERE, UP, DOWN, S, A, C
C     Row S of gamma(MU) has the one entry G(S,MU), in column COL(S,MU).
      DATA COL /4,3,2,1, 4,3,2,1, 3,4,1,2, 3,4,1,2/
      DATA G /(0D0,-1D0), (0D0,-1D0), (0D0,1D0), (0D0,1D0),
     &        (-1D0,0D0), (1D0,0D0), (1D0,0D0), (-1D0,0D0),
     &        (0D0,-1D0), (0D0,1D0), (0D0,1D0), (0D0,-1D0),
     &        4*(-1D0,0D0)/

      DO 50 N = 1, NV
        DO 40 S = 1, 4
          DO 30 A = 1, 3
            Y(A,S,N) = X(A,S,N)
            STEP = 1
            DO 20 MU = 1, 4
              HERE = MOD((N - 1)/STEP, DIMS(MU))
              UP = N + STEP*(MOD(HERE + 1, DIMS(MU)) - HERE)
              DOWN = N + STEP*(MOD(HERE+DIMS(MU)-1, DIMS(MU)) - HERE)
              DO 10 C = 1, 3
                FWD = X(C,S,UP) - G(S,MU)*X(C,COL(S,MU),UP)
                BWD = X(C,S,DOWN) + G(S,MU)*X(C,COL(S,MU),DOWN)
                Y(A,S,N) = Y(A,S,N) - KAPPA*(U(A,C,N,MU)*FWD
     &                     + CONJG(U(C,A,DOWN,MU))*BWD)
   10         CONTINUE
              STEP = STEP*DIMS(MU)
   20       CONTINUE
   30     CONTINUE
   40   CONTINUE
   50 CONTINUE
      END

C     Numbers with no pattern stand in for the host's own fields.
      SUBROUTINE FILL(A, N, SCALE)
      IMPLICIT NONE
      INTEGER N, I
      COMPLEX*16 A(N)
      DOUBLE PRECISION SCALE
      DO 10 I = 1, N
        A(I) = SCALE*DCMPLX(SIN(DBLE(I)**2), COS(SCALE*DBLE(I)**2))
   10 CONTINUE
      END

C     |A - B| / |B|
      DOUBLE PRECISION FUNCTION DIST(A, B, N)
      IMPLICIT NONE
      INTEGER N, I
      COMPLEX*16 A(N), B(N)
      DOUBLE PRECISION D2, B2
      D2 = 0
      B2 = 0
      DO 10 I = 1, N
        D2 = D2 + ABS(A(I) - B(I))**2
        B2 = B2 + ABS(B(I))**2
   10 CONTINUE
      DIST = SQRT(D2/B2)
      END
